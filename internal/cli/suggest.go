package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/offsetdig/offsetdig/internal/words"
)

// otherNames maps what people bring from other tools, or other commands, to our flags.
var otherNames = map[string][]string{
	"until": {"at", "to"}, "at": {"until", "to"}, "since": {"from"}, "from": {"since"}, "to": {"until", "at"}, "before": {"until"},
	"format": {"output"}, "json": {"output"}, "csv": {"output"}, "timezone": {"tz"}, "kind": {"only"}, "only": {"kind"},
	"partitions": {"num-partitions"}, "regex": {"group-regex"},
}

func unknownCommand(name string) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	if _, err := os.Stat(name); err == nil && closest(name, names) == "" {
		return usagef("a command comes first, as in: offsetdig offsets %s", words.Shell(name))
	}
	if strings.HasPrefix(name, "-") && closest(name, []string{"--help", "--version"}) == "" {
		return usagef("a command comes before its flags, as in: offsetdig offsets %s", words.Shell(name))
	}
	if name == "describe" || name == "lag" {
		return usagef("unknown command %q; did you mean offsets?", name)
	}
	return usagef("unknown command %q%s", name, didYouMean(name, append(names, "--help", "--version")))
}

// checkDashes catches -group, which would otherwise mean the group "roup".
func checkDashes(flags *pflag.FlagSet, args []string) error {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-–—"), "=")
		var flag *pflag.Flag
		switch {
		case strings.HasPrefix(args[i], "--"):
			flag = flags.Lookup(name)
		case !strings.HasPrefix(args[i], name) && flags.Lookup(name) != nil:
			return usagef("%s needs two plain dashes; did you mean --%s?", args[i], name)
		case len(name) == 1 && strings.HasPrefix(args[i], "-"):
			flag = flags.ShorthandLookup(name)
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++ // Its value may look like anything.
		}
	}
	return nil
}

func explainFlagError(c *command, flags *pflag.FlagSet, err error) error {
	var invalid *pflag.InvalidValueError
	if errors.As(err, &invalid) {
		return usagef("--%s %s: %w", invalid.GetFlag().Name, words.Shell(invalid.GetValue()), invalid.Unwrap())
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return usageError{err}
	}
	name := unknown.GetSpecifiedName()
	if name == "bootstrap-server" || name == "zookeeper" {
		return usagef("there is no --%s: offsetdig talks to no broker, and takes the path of a broker's log directory instead", name)
	}
	for _, ours := range otherNames[name] {
		if flags.Lookup(ours) != nil {
			return usagef("%s has no flag --%s; did you mean --%s?", c.name, name, ours)
		}
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return usagef("%s has no flag --%s%s", c.name, name, didYouMean("--"+name, names))
}

func didYouMean(word string, candidates []string) string {
	if best := closest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %s?", best)
	}
	return ""
}

// closest returns the candidate that a word is likely a slip for, or nothing.
func closest(word string, candidates []string) (best string) {
	const longest = 40
	word = strings.ToLower(word[:min(len(word), longest)])
	least := min(len(strings.Trim(word, "-"))/2, 3) + 1
	for _, candidate := range candidates {
		distance := editDistance(word, candidate)
		if len(strings.Trim(word, "-")) >= 3 && strings.HasPrefix(candidate, word) {
			distance = min(distance, 1)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
