// Package source decides which log partitions a question must read, and accounts
// afterwards for what was read and for the groups that were not found.
package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/offsetdig/offsetdig/internal/filter"
	"github.com/offsetdig/offsetdig/internal/finding"
	"github.com/offsetdig/offsetdig/internal/logdir"
	"github.com/offsetdig/offsetdig/internal/scan"
	"github.com/offsetdig/offsetdig/internal/words"
	"github.com/offsetdig/offsetdig/partitioner"
)

// Progress is told how much there is to read, and how much has been.
type Progress interface {
	Expect(bytes int64)
	Advance(bytes int64)
}

// Config is what a Source needs to know of the command line.
type Config struct {
	Filter *filter.Filter
	// LogPartitions is the topic's partition count as given; the data may show another.
	LogPartitions int
	Workers       int
	Report        finding.Reporter
	// Progress may be nil.
	Progress Progress
}

// Source is the inputs as one question sees them.
type Source struct {
	Config
	Inputs *logdir.Inputs
	// Partitions are those that the filter selects.
	Partitions []*logdir.Partition

	placement *placement
	found     map[string]bool
	read      []*logdir.Replica
	newest    int64
}

// New samples the replicas to learn how groups are placed among them.
func New(inputs *logdir.Inputs, config Config) *Source {
	s := &Source{Config: config, Inputs: inputs, found: map[string]bool{}, newest: -1}
	all := inputs.Partitions()
	s.placement = newPlacement(all, config.LogPartitions)
	for _, p := range all {
		if config.Filter.LogPartition(p.Number) {
			s.Partitions = append(s.Partitions, p)
		}
	}
	for _, number := range config.Filter.LogPartitions {
		if !s.has(number) {
			s.Report(finding.New(finding.Error, finding.Remark, "log partition %d is not among the inputs", number).Fix("read a broker that holds it"))
		}
	}
	return s
}

// Again returns a Source for a second, silent look at the same inputs.
func (s *Source) Again(f *filter.Filter) *Source {
	again := *s
	again.Filter, again.Report, again.found, again.read = f, finding.Discard, map[string]bool{}, nil
	again.placement = s.placement.clone()
	return &again
}

func (s *Source) has(number int) bool {
	return slices.ContainsFunc(s.Partitions, func(p *logdir.Partition) bool { return p.Number == number })
}

// ScanOptions returns the options for scanning one replica at a time.
func (s *Source) ScanOptions() scan.Options {
	options := scan.Options{Workers: s.Workers}
	if s.Progress != nil {
		options.Advance = s.Progress.Advance
	}
	return options
}

// Expect tells the progress display of bytes to be read.
func (s *Source) Expect(bytes int64) {
	if s.Progress != nil {
		s.Progress.Expect(bytes)
	}
}

// Rounds calls read with the partitions to read, while it returns true. Named
// groups are first looked for where they belong, and everywhere else if one of
// them is not there: a wrong partition count must never hide a group.
func (s *Source) Rounds(read func([]*logdir.Partition) bool) {
	groups := s.Filter.Groups
	if len(groups) == 0 || len(s.Filter.GroupPatterns) > 0 || !s.placement.givenFits {
		read(s.Partitions)
		return
	}
	homes := map[int]bool{logdir.UnknownPartition: true}
	for _, group := range groups {
		homes[partitioner.LogPartition(group, s.LogPartitions)] = true
	}
	var first, rest []*logdir.Partition
	for _, p := range s.Partitions {
		if homes[p.Number] {
			first = append(first, p)
		} else {
			rest = append(rest, p)
		}
	}
	if read(first) && slices.ContainsFunc(groups, func(group string) bool { return !s.found[group] }) {
		read(rest)
	}
}

// SawNamed notes the named groups that a worker met in a replica.
func (s *Source) SawNamed(m *filter.Matcher, replica *logdir.Replica) {
	for i, seen := range m.Seen {
		if seen {
			m.Seen[i], s.found[s.Filter.Groups[i]] = false, true
			s.Saw(s.Filter.Groups[i], replica)
		}
	}
}

// Saw notes that a replica holds a group.
func (s *Source) Saw(group string, replica *logdir.Replica) { s.placement.add(group, replica) }

// Found reports whether any record of a named group has been met.
func (s *Source) Found(group string) bool { return s.found[group] }

// Read notes a replica that was read, and the time of its newest record.
func (s *Source) Read(replica *logdir.Replica, newest int64) {
	if !slices.Contains(s.read, replica) {
		s.read = append(s.read, replica)
	}
	s.newest = max(s.newest, newest)
}

// Replicas returns those that were read.
func (s *Source) Replicas() []*logdir.Replica { return s.read }

// Newest returns the time of the newest record read, or -1.
func (s *Source) Newest() int64 { return s.newest }

// Brokers names the brokers whose replicas were read, or else their directories.
func (s *Source) Brokers() (names []string) {
	for _, r := range s.read {
		name := logdir.DescribePath(r.Dir)
		if r.Broker.BrokerID != "" {
			name = "broker " + r.Broker.BrokerID
		} else if r.LogPartition != logdir.UnknownPartition && len(s.read) > 1 {
			name = r.Broker.Dir
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Summary says what was read, since a stale disk gives a confident old answer.
func (s *Source) Summary() string {
	if len(s.read) == 0 {
		return "read no log partition"
	}
	numbers := map[int]bool{}
	for _, r := range s.read {
		numbers[r.LogPartition] = true
	}
	what := fmt.Sprintf("%d of %s", len(numbers), words.Count(s.placement.count, "log partition"))
	switch {
	case numbers[logdir.UnknownPartition]:
		what = "segments of an unknown log partition"
	case len(numbers) == 1:
		what = fmt.Sprintf("log partition %d of %d", s.read[0].LogPartition, s.placement.count)
	}
	newest := "no record in it has a time"
	if s.newest >= 0 {
		newest = "the newest record is from " + words.Time(s.newest)
	} else if !slices.ContainsFunc(s.read, func(r *logdir.Replica) bool { return r.Tail().NextOffset > 0 }) {
		newest = "the segments are empty"
	}
	return fmt.Sprintf("read %s from %s; %s", what, words.Some(s.Brokers(), strings.Clone), newest)
}

// HomeWasRead reports whether the partition that a group belongs in was read.
// If not, it says so: then nothing follows from the group's absence.
func (s *Source) HomeWasRead(group string) bool {
	for _, count := range s.placement.possibleCounts() {
		home := partitioner.LogPartition(group, count)
		if s.has(home) {
			continue
		}
		f := finding.New(finding.Error, finding.Remark, "group %q belongs in log partition %d of %d, which is not among the inputs", group, home, count).
			Fix("read a broker that holds %s-%d", logdir.Topic, home)
		if s.has(logdir.UnknownPartition) {
			f.Message = fmt.Sprintf("group %q is not in these segments, whose path does not say which log partition they are; it belongs in %d of %d", group, home, count)
		} else if count != s.placement.count {
			f.Remedy = "several partition counts fit the data; give the real one with --num-partitions"
		}
		s.Report(f.About(group))
		return false
	}
	return true
}

// Home returns the log partition that a group belongs in, by the count that fits the data.
func (s *Source) Home(group string) int { return partitioner.LogPartition(group, s.placement.count) }

// Count returns the partition count that fits the data best.
func (s *Source) Count() int { return s.placement.count }

// ReportPlacement reports the groups that lie in a partition to which they do not hash.
func (s *Source) ReportPlacement() { s.placement.report(s.Report) }

// CountRemark says which partition count fits, if the given one does not.
func (s *Source) CountRemark() (string, bool) {
	p := s.placement
	return fmt.Sprintf("the groups are not placed as among %s; %d fits (--num-partitions %d saves reading them all)",
		words.Count(p.given, "log partition"), p.count, p.count), p.count != p.given
}

// Names reports whether a group was named outright.
func (s *Source) Names(group string) bool { return slices.Contains(s.Filter.Groups, group) }

// Covers reports whether a group's absence means that it does not exist: its
// partition is among the inputs, or a broker's checkpoint shows it to be empty.
func (s *Source) Covers(group string) bool {
	home := s.Home(group)
	return s.has(home) || s.has(logdir.UnknownPartition) || slices.ContainsFunc(s.Inputs.Replicas, func(r *logdir.Replica) bool { return r.Broker.HasEmpty(home) })
}
