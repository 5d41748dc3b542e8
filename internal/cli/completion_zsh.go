package cli

import (
	"fmt"
	"strings"

	"github.com/offsetdig/offsetdig/internal/words"
)

// zshScript works both as a file on fpath and under eval.
const zshScript = `#compdef offsetdig
# Completions for offsetdig, printed by: offsetdig completion zsh

_offsetdig() {
    if ((CURRENT == 2)); then
        if [[ $PREFIX == -* ]]; then
            compadd -- --help --version
            return
        fi
        local -a table=(
%s        )
        _describe command table
        return
    fi

    shift words
    ((CURRENT--))
    case $words[1] in
%s    esac
}

if [[ $funcstack[1] == _offsetdig ]]; then
    _offsetdig "$@"
else
    compdef _offsetdig offsetdig
fi
`

var zshEscaper = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`, `:`, `\:`)

func zshCompletion(table []completable) string {
	var names, cases strings.Builder
	for _, c := range table {
		fmt.Fprintf(&names, "            %s\n", words.Shell(c.name+":"+c.summary))
		fmt.Fprintf(&cases, "    %s)\n        _arguments -s -S", c.name)
		for _, spec := range zshSpecs(c) {
			fmt.Fprintf(&cases, " \\\n            %s", words.Shell(spec))
		}
		cases.WriteString(" ;;\n")
	}
	return fmt.Sprintf(zshScript, names.String(), cases.String())
}

// zshSpecs describes a command to _arguments.
func zshSpecs(c completable) (specs []string) {
	for _, f := range c.flags {
		rule := "(" + strings.Join(f.spellings(), " ") + ")"
		if f.repeatable {
			rule = "*"
		}
		for _, spelling := range f.spellings() {
			joint, value := "", ""
			if f.placeholder != "" {
				joint, value = "+", ":"+zshEscaper.Replace(f.placeholder)+":"+zshAction(f.operand)
				if strings.HasPrefix(spelling, "--") {
					joint = "="
				}
			}
			specs = append(specs, rule+spelling+joint+"["+zshEscaper.Replace(f.usage)+"]"+value)
		}
	}
	if c.arguments.choices != nil {
		return append(specs, "1:argument:"+zshAction(c.arguments))
	}
	if c.arguments.files {
		return append(specs, "*:PATH:"+zshAction(c.arguments))
	}
	return append(specs, "*:argument:()") // With a blank action, zsh would list a flag but not insert it.
}

func zshAction(o operand) string {
	switch {
	case o.files:
		return "_files"
	case o.directories:
		return "_files -/"
	case o.isList:
		return "_sequence compadd - " + strings.Join(o.choices, " ")
	case o.choices != nil:
		return "(" + strings.Join(o.choices, " ") + ")"
	}
	return " "
}
