package cli

import (
	"slices"

	"github.com/spf13/pflag"
)

func completionCommand() *command {
	return &command{
		name:    "completion",
		usage:   []string{"bash|zsh|fish"},
		summary: "Print the script that completes commands, flags and values in a shell",
		description: `The script runs nothing while it completes. Bash does not need the bash-completion package;
zsh needs compinit to have run.`,
		examples: []example{
			{"In ~/.bashrc", `eval "$(offsetdig completion bash)"`},
			{"In ~/.zshrc, after compinit", `eval "$(offsetdig completion zsh)"`},
			{"Once, for fish", "offsetdig completion fish > ~/.config/fish/completions/offsetdig.fish"},
		},
		define: defineCompletion,
	}
}

func defineCompletion(_ *pflag.FlagSet, s *session) func([]string) error {
	scripts := map[string]func([]completable) string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}
	return func(args []string) error {
		if len(args) != 1 || scripts[args[0]] == nil {
			return usagef("completion takes one shell: bash, zsh or fish")
		}
		return s.print(scripts[args[0]](completables()))
	}
}

// completable is a first word of the command line, and what may follow it.
type completable struct {
	name, summary string
	flags         []flagOutline
	arguments     operand
}

func completables() (all []completable) {
	var names []string
	for _, c := range commands() {
		flags := c.flagOutlines()
		if !slices.ContainsFunc(flags, func(f flagOutline) bool { return f.name == helpFlag.name }) {
			flags = append(flags, helpFlag)
		}
		names = append(names, c.name)
		all = append(all, completable{c.name, c.summary, flags, c.arguments()})
	}
	return append(all, completable{name: "help", summary: "Show a command's flags and examples", arguments: operand{choices: names}})
}
