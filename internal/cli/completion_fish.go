package cli

import (
	"fmt"
	"strings"
)

// fishPreamble looks only at the first word, since a group may be named like a command.
const fishPreamble = `# Completions for offsetdig, printed by: offsetdig completion fish

function __offsetdig_command_is
    set -l typed (commandline -opc)
    test "$typed[2]" = "$argv[1]"
end

function __offsetdig_list
    set -l prefix (commandline -ct | string replace -r -- '^--[^=]*=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$prefix"$argv
end

complete -c offsetdig -f
complete -c offsetdig -n __offsetdig_command_is -l help -d 'List the commands'
complete -c offsetdig -n __offsetdig_command_is -l version -d 'Print the version'
`

// fishEscaper is for single quotes, inside which fish, unlike sh, has escapes.
var fishEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func fishCompletion(table []completable) string {
	var out strings.Builder
	out.WriteString(fishPreamble)
	for _, c := range table {
		fmt.Fprintf(&out, "\ncomplete -c offsetdig -n __offsetdig_command_is -a %s -d '%s'\n", c.name, fishEscaper.Replace(c.summary))
		start := fmt.Sprintf("complete -c offsetdig -n '__offsetdig_command_is %s'", c.name)
		if c.arguments.files || c.arguments.choices != nil {
			fmt.Fprintf(&out, "%s %s\n", start, fishOffer(c.arguments))
		}
		for _, f := range c.flags {
			out.WriteString(start + " -l " + f.name)
			if f.shorthand != "" {
				out.WriteString(" -s " + f.shorthand)
			}
			if f.placeholder != "" {
				out.WriteString(" -r " + fishOffer(f.operand))
			}
			fmt.Fprintf(&out, " -d '%s'\n", fishEscaper.Replace(f.usage))
		}
	}
	return out.String()
}

func fishOffer(o operand) string {
	switch {
	case o.files:
		return "-F"
	case o.directories:
		return "-f -a '(__fish_complete_directories)'"
	case o.isList:
		return "-f -a '(__offsetdig_list " + strings.Join(o.choices, " ") + ")'"
	case o.choices != nil:
		return "-f -a '" + strings.Join(o.choices, " ") + "'"
	}
	return "-f"
}
