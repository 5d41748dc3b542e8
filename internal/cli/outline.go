package cli

import (
	"io"
	"strings"

	"github.com/spf13/pflag"
)

// operand is what a flag's value or a command's argument can be completed from.
// The zero value is free text, for which a shell should offer nothing.
type operand struct {
	files, directories bool
	choices            []string
	// isList says that choices may be joined with commas.
	isList bool
}

// flagOutline is a flag as the man page and the completions see it.
type flagOutline struct {
	name, shorthand, usage string
	// placeholder is empty if the flag takes no value.
	placeholder, initial string
	repeatable           bool
	operand
}

var helpFlag = flagOutline{name: "help", usage: "show the flags and examples"}

func (c *command) flagOutlines() (outlines []flagOutline) {
	flags, _ := c.flags(newSession(nil, io.Discard, io.Discard))
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			outlines = append(outlines, outlineOf(f))
		}
	})
	return outlines
}

func outlineOf(f *pflag.Flag) flagOutline {
	placeholder, usage := pflag.UnquoteUsage(f)
	o := flagOutline{name: f.Name, shorthand: f.Shorthand, usage: usage}
	if f.NoOptDefVal != "" {
		return o
	}
	o.placeholder, o.initial = placeholder, f.DefValue
	o.files, o.directories = namesFiles(placeholder), placeholder == "DIR"
	if v, ok := f.Value.(*value); ok {
		o.repeatable, o.choices, o.isList = v.repeatable, v.choices, v.repeatable && v.choices != nil
	}
	return o
}

// spellings returns the short form, if there is one, and the long.
func (o flagOutline) spellings() []string {
	if o.shorthand == "" {
		return []string{"--" + o.name}
	}
	return []string{"-" + o.shorthand, "--" + o.name}
}

// arguments reads the command's usage: PATH, or words between bars.
func (c *command) arguments() operand {
	usage := strings.ReplaceAll(strings.Join(c.usage, " "), "[flags]", "")
	if words := strings.Fields(usage); len(words) == 1 && strings.Contains(usage, "|") {
		return operand{choices: strings.Split(words[0], "|")}
	}
	return operand{files: strings.Contains(usage, "PATH")}
}

func namesFiles(placeholder string) bool {
	return strings.Contains(placeholder, "FILE") || strings.Contains(placeholder, "PATH")
}
