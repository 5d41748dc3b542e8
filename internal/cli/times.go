package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/offsetdig/offsetdig/internal/words"
)

// edge says which instant a time stands for when it is only a date.
type edge uint8

const (
	startOfDay edge = iota
	endOfDay
)

var (
	timePattern = regexp.MustCompile(`^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?(?: UTC)?)?$`)
	dayOrMonth  = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d{2,4}`)
)

// parseTime returns epoch milliseconds, and whether it had to assume the zone.
func parseTime(text string, zone *time.Location, edge edge) (millis int64, assumedZone bool, err error) {
	text = strings.ToUpper(strings.Trim(strings.TrimSpace(text), `[]"`))
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, false, checkEpoch(n)
	}
	match := timePattern.FindStringSubmatch(text)
	switch {
	case dayOrMonth.MatchString(text):
		return 0, false, errors.New("the day and the month could be either way round; write it as YYYY-MM-DD")
	case match == nil:
		return 0, false, errors.New(`it takes a time such as 2026-03-08T11:49:00Z, "2026-03-08 11:49:00", 2026-03-08, or epoch milliseconds`)
	}
	var n [7]int
	match[7] = (match[7] + "000")[:3]
	for i := range n {
		n[i], _ = strconv.Atoi(match[i+1]) // Digits, or nothing for zero.
	}
	wall := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], n[6]*1e6, time.UTC)
	if int(wall.Month()) != n[1] || wall.Day() != n[2] || wall.Hour() != n[3] || wall.Minute() != n[4] || wall.Second() != n[5] {
		return 0, false, errors.New("there is no such date or time of day")
	}
	switch suffix := match[8]; {
	case match[4] == "" && edge == endOfDay:
		return firstInstant(wall.AddDate(0, 0, 1), zone) - 1, true, nil
	case match[4] == "":
		return firstInstant(wall, zone), true, nil
	case suffix == "":
		millis, err = onlyInstant(wall, zone)
		return millis, true, err
	case suffix[0] == '+' || suffix[0] == '-':
		offset, err := time.Parse("-0700", (strings.ReplaceAll(suffix, ":", "") + "00")[:5])
		if err != nil {
			return 0, false, errors.New("there is no such zone offset")
		}
		_, seconds := offset.Zone()
		return wall.UnixMilli() - 1000*int64(seconds), false, nil
	}
	return wall.UnixMilli(), false, nil
}

// checkEpoch refuses numbers that are more likely seconds, or a date without its dashes.
func checkEpoch(n int64) error {
	switch {
	case n == 0 || n >= 1e12 && n < 1e13:
		return nil
	case n >= 1e9 && n < 1e10:
		return fmt.Errorf("that looks like epoch seconds, and it takes milliseconds: %d000", n)
	}
	return errors.New("a number is taken as epoch milliseconds, which have 13 digits; write a date as YYYY-MM-DD")
}

// instants returns the instants at which a zone's clocks show wall: none or
// two when they are put forward or back.
func instants(wall time.Time, zone *time.Location) (found []time.Time) {
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, offset := near.In(zone).Zone()
		instant := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := instant.Zone(); actual == offset && (len(found) == 0 || !found[0].Equal(instant)) {
			found = append(found, instant)
		}
	}
	return found
}

func onlyInstant(wall time.Time, zone *time.Location) (int64, error) {
	switch found := instants(wall, zone); len(found) {
	case 0:
		return 0, fmt.Errorf("clocks in %s skipped that time; give it with a zone offset", zone)
	case 1:
		return found[0].UnixMilli(), nil
	default:
		return 0, fmt.Errorf("clocks in %s showed that time twice; write %s or %s", zone, found[0].Format(words.TimeLayout), found[1].Format(words.TimeLayout))
	}
}

// firstInstant returns when a day begins, even where its midnight is skipped or repeated.
func firstInstant(midnight time.Time, zone *time.Location) int64 {
	if found := instants(midnight, zone); len(found) > 0 {
		return found[0].UnixMilli()
	}
	_, offset := midnight.AddDate(0, 0, -1).In(zone).Zone()
	return midnight.UnixMilli() - 1000*int64(offset)
}
