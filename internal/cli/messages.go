package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/offsetdig/offsetdig/internal/finding"
)

// repeatsShown is how many findings of one kind are printed before the rest are
// only counted. Notes get fewer than problems.
var repeatsShown = [...]int{finding.Note: 3, finding.Warning: 5, finding.Error: 8}

// messages keeps account of the findings told on stderr.
type messages struct {
	kinds []messageKind
	// closing holds the notes that end the run.
	closing []string

	incomplete, nothingToShow bool
}

type messageKind struct {
	severity finding.Severity
	code     finding.Code
	// shown keeps a message from coming twice when a file is read twice.
	shown  []string
	hidden int
}

// tell prints a finding as one sentence, and lets it weigh on the exit status.
func (s *session) tell(f finding.Finding) {
	s.incomplete = s.incomplete || f.Severity == finding.Error
	s.nothingToShow = s.nothingToShow || f.Code == finding.NothingToShow
	if f.Severity == finding.Note && s.quiet {
		return
	}
	i := slices.IndexFunc(s.kinds, func(k messageKind) bool { return k.code == f.Code && k.severity == f.Severity })
	if i < 0 {
		i, s.kinds = len(s.kinds), append(s.kinds, messageKind{severity: f.Severity, code: f.Code})
	}
	kind := &s.kinds[i]
	switch {
	case slices.Contains(kind.shown, f.Message):
	case len(kind.shown) >= repeatsShown[f.Severity] && f.Code != finding.Remark && f.Code != finding.NothingToShow:
		kind.hidden++
	case f.Remedy == "":
		kind.shown = append(kind.shown, f.Message)
		s.console.say(f.Severity.String(), f.Message)
	default:
		kind.shown = append(kind.shown, f.Message)
		s.console.say(f.Severity.String(), f.Message+"; "+f.Remedy)
	}
}

func (s *session) countRepeats() {
	for _, kind := range s.kinds {
		if kind.hidden > 0 {
			s.console.say(kind.severity.String(), fmt.Sprintf("and %d more of the kind %q", kind.hidden, strings.ReplaceAll(string(kind.code), "_", " ")))
		}
	}
}

// status ranks an incomplete answer first: in one, a group's absence proves nothing.
func (m *messages) status() int {
	switch {
	case m.incomplete:
		return statusIncomplete
	case m.nothingToShow:
		return statusNothingToShow
	}
	return statusComplete
}
