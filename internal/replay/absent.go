package replay

import (
	"github.com/offsetdig/offsetdig/internal/finding"
	"github.com/offsetdig/offsetdig/internal/source"
	"github.com/offsetdig/offsetdig/internal/words"
	"github.com/offsetdig/offsetdig/recordbatch"
)

// NoTrace is the finding for a named group without any record. home is the
// replay of the partition that it belongs in, or nil.
func NoTrace(group string, home *Replay) finding.Finding {
	f := finding.New(finding.Warning, finding.NothingToShow, "no trace of group %q", group).About(group).
		Fix("ids are case-sensitive; offsetdig groups lists them")
	switch {
	case home == nil:
	case home.Compacted():
		f.Message += "; history is complete only since " + words.Time(home.CompleteSince())
	case home.Oldest >= 0:
		f.Message += " in " + home.Replica.Name() + ", whose history is complete since its first record at " + words.Time(home.Oldest)
	}
	return f
}

// ExplainNotFound says, for each named group of which no record was met,
// whether it does not exist or its partition is missing. The coverage comes
// from replays or, if they lack the partition, from another look at it.
func ExplainNotFound(s *source.Source, replays []*Replay) {
	for _, group := range s.Filter.Groups {
		if s.Found(group) || !s.HomeWasRead(group) {
			continue
		}
		var home *Replay
		for _, r := range replays {
			if r.LogPartition() == s.Home(group) {
				home = r
			}
		}
		for _, p := range s.Partitions {
			if home == nil && p.Number == s.Home(group) {
				home = Survey(s, p.Ranked()[0], keepNone, nil)
			}
		}
		if home != nil && home.Replica.Unnamed > 0 {
			s.Report(finding.New(finding.Error, finding.Remark, "group %q is not in the segments named", group).Fix("name their directory instead"))
			continue
		}
		s.Report(NoTrace(group, home))
	}
}

func keepNone(*recordbatch.Record) bool { return false }
