package logdir

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/offsetdig/offsetdig/internal/finding"
	"github.com/offsetdig/offsetdig/internal/words"
)

// Options says how to read the inputs.
type Options struct {
	// Stdin is what the path "-" stands for.
	Stdin         io.Reader
	MaxBatchBytes int
	// LogPartitions is the partition count by which loose segments are told apart.
	LogPartitions int
	// NoCache keeps reads out of the page cache, on Linux.
	NoCache bool
	// Leftovers takes in retired directories and leftover files as if a broker would load them.
	Leftovers bool
	Report    finding.Reporter
}

// Inputs is all that some paths hold.
type Inputs struct {
	// Replicas is in order of log partition and then of path.
	Replicas []*Replica
	// Retired lists the directories left out because no broker would serve them.
	Retired []*Replica
	Topics  *Topics
	// Archives lists the archives among the paths that are files.
	Archives []*File

	spool spool
}

// Discover searches paths. The error, if any, means that there is nothing to read.
func Discover(paths []string, options Options) (*Inputs, error) {
	in := &Inputs{Topics: newTopics()}
	d := discovery{in: in, options: &options, visited: map[string]bool{}, replicas: map[string]*Replica{}, brokers: map[string]*Broker{}}
	var err error
	for _, path := range paths {
		if err = d.addPath(path); err != nil {
			err = fmt.Errorf("%s: %w", DescribePath(path), Cause(err))
			break
		}
	}
	if err == nil {
		err = d.finish(paths)
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	if options.Leftovers {
		in.Replicas, in.Retired = slices.Concat(in.Replicas, in.Retired), nil
	}
	for _, replicas := range [][]*Replica{in.Replicas, in.Retired} {
		slices.SortFunc(replicas, func(a, b *Replica) int {
			return cmp.Or(cmp.Compare(a.LogPartition, b.LogPartition), cmp.Compare(a.Dir, b.Dir))
		})
	}
	return in, nil
}

// DescribePath returns a path for a message.
func DescribePath(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Close releases what was spooled.
func (in *Inputs) Close() error { return in.spool.close() }

// ReportLeftOut says what the replica's directory holds, or should, that is not read.
func (r *Replica) ReportLeftOut(report finding.Reporter) {
	for _, path := range slices.Sorted(maps.Keys(r.unreadable)) {
		report(Unreadable(path, r.unreadable[path]).Of(r.LogPartition))
	}
	for _, path := range r.Orphans {
		report(finding.New(finding.Error, finding.MissingRecords, "this index has no .log beside it, so a segment is missing").
			In(path).Of(r.LogPartition).Fix("copy the directory again; some tools leave out files named *.log"))
	}
	if len(r.Segments)+len(r.Orphans)+len(r.unreadable) == 0 {
		report(finding.New(finding.Error, finding.MissingRecords, "it has no segment, while a broker always keeps one").
			In(r.Dir).Of(r.LogPartition).Fix("copy the directory again; some tools leave out files named *.log"))
	}
	if n := len(r.Leftovers); n > 0 {
		report(finding.New(finding.Note, finding.LeftoverFiles, "left out %s that a broker would not load, such as %s",
			words.Count(n, "file"), strings.TrimLeft(strings.TrimPrefix(r.Leftovers[0].Path, r.Dir), `/\`)).
			In(r.Dir).Of(r.LogPartition).Fix(leftoverRemedy))
	}
}

const leftoverRemedy = "they may hold records found nowhere else: offsetdig dump --leftovers reads them"

// ReportRetired says which retired directories are left out.
func (in *Inputs) ReportRetired(report finding.Reporter) {
	if n := len(in.Retired); n > 0 {
		report(finding.New(finding.Note, finding.LeftoverFiles, "left out %s that no broker serves, such as %s",
			words.Count(n, "directory"), in.Retired[0].Dir).Fix(leftoverRemedy))
	}
}

// Unreadable is the finding for a file or directory that cannot be read.
func Unreadable(path string, err error) finding.Finding {
	return finding.New(finding.Error, finding.UnreadableFile, "cannot be read: %v", Cause(err)).In(path).
		Fix("check its permissions and the disk, or use another replica")
}

// Includes reports whether writing to a path would replace an input, or any
// file of a broker.
func (in *Inputs) Includes(path string) bool {
	path = disk{}.resolve(path)
	target, err := disk{}.file(path)
	if err != nil {
		return false
	}
	name := filepath.Base(path)
	if _, _, numbered := ParseSegmentName(name); numbered || isCompanion(name) && name[0] != '.' || slices.ContainsFunc(in.Archives, target.SameAs) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(in.Replicas, in.Retired), func(r *Replica) bool {
		return slices.ContainsFunc(slices.Concat(r.Segments, r.Leftovers), func(s *Segment) bool { return target.SameAs(s.File) })
	})
}
