package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// value is a flag's value. pflag's own read 010 as eight and split on commas.
type value struct {
	// placeholder stands for the value in help. FILE and DIR complete as paths.
	placeholder string
	// choices lists the values that it takes, if they are few.
	choices    []string
	repeatable bool
	initial    string
	set        func(string) error
	given      bool
}

func (v *value) Type() string   { return v.placeholder }
func (v *value) String() string { return v.initial }

func (v *value) Set(text string) error {
	if v.given && !v.repeatable {
		return errors.New("this flag can be given only once")
	}
	v.given = true
	return v.set(text)
}

var _ pflag.Value = (*value)(nil)

// single is a flag that is given once.
func single[T any](into *T, placeholder, initial string, parse func(string) (T, error)) *value {
	return &value{placeholder: placeholder, initial: initial, set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
}

// repeated is a flag that may be given many times.
func repeated[T comparable](into *[]T, placeholder string, parse func(string) (T, error)) *value {
	return &value{placeholder: placeholder, repeatable: true, set: func(text string) error {
		item, err := parse(text)
		if err == nil && !slices.Contains(*into, item) {
			*into = append(*into, item)
		}
		return err
	}}
}

// commaSeparated also lets a repeated flag take a list, for values that cannot hold a comma.
func commaSeparated(v *value) *value {
	set := v.set
	v.set = func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := set(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
	return v
}

// choice is a flag that takes one of a few words. The first is the default.
func choice[T ~string](into *T, placeholder string, choices ...T) *value {
	*into = choices[0]
	v := single(into, placeholder, string(*into), oneOf(choices))
	v.choices = plainStrings(choices)
	return v
}

// choices is a flag that takes any number of a few words.
func choices[T ~string](into *[]T, placeholder string, choices []T) *value {
	v := commaSeparated(repeated(into, placeholder, oneOf(choices)))
	v.choices = plainStrings(choices)
	return v
}

func plainStrings[T ~string](list []T) (plain []string) {
	for _, item := range list {
		plain = append(plain, string(item))
	}
	return plain
}

func oneOf[T ~string](choices []T) func(string) (T, error) {
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(s)), "_", "-") }
	return func(text string) (T, error) {
		if i := slices.IndexFunc(choices, func(c T) bool { return fold(string(c)) == fold(text) }); i >= 0 {
			return choices[i], nil
		}
		names := plainStrings(choices)
		return "", fmt.Errorf("it takes %s%s", strings.Join(names, ", "), didYouMean(text, names))
	}
}

func verbatim(text string) (string, error) { return text, nil }

func notEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// decimal parses a whole number within bounds.
func decimal[T int | int32](least, most int64) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("it takes one whole number from %d to %d", least, most)
		}
		return T(n), nil
	}
}

var sizePattern = regexp.MustCompile(`^(?i)\s*(\d{1,12})\s*(?:([kmg])i?)?b?\s*$`)

// parseSize takes bytes, or a number with a binary unit.
func parseSize(text string) (int, error) {
	const most = math.MaxInt32 - 1<<10 // A batch's length is an int32.
	if match := sizePattern.FindStringSubmatch(text); match != nil {
		n, _ := strconv.ParseInt(match[1], 10, 64) // At most twelve digits.
		shift := 0
		if match[2] != "" {
			shift = 10 * (1 + strings.Index("kmg", strings.ToLower(match[2])))
		}
		if n > 0 && n <= (1<<31)>>shift {
			return int(min(n<<shift, most)), nil
		}
	}
	return 0, errors.New("it takes a size of up to 2GiB, such as 268435456 or 256MiB")
}

// parseDuration adds days to Go's durations.
func parseDuration(text string) (time.Duration, error) {
	const mostDays = 100 * 365
	days, rest, hasDays := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "d")
	if !hasDays {
		days, rest = "0", days
	} else if rest == "" {
		rest = "0"
	}
	n, err1 := strconv.ParseUint(days, 10, 16)
	d, err2 := time.ParseDuration(rest)
	if err1 != nil || err2 != nil || n > mostDays || d < 0 || d > mostDays*24*time.Hour {
		return 0, errors.New("it takes a length of time with its unit, such as 7d, 36h, 10080m or 90s")
	}
	return time.Duration(n)*24*time.Hour + d, nil
}

func parseZone(text string) (*time.Location, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{"Z07:00", "Z0700"} {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t.Location(), nil
		}
	}
	switch strings.ToLower(text) {
	case "utc":
		return time.UTC, nil
	case "local":
		return time.Local, nil
	}
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, errors.New("it takes a zone such as Europe/Berlin, +02:00, UTC or local")
	}
	return zone, nil
}
