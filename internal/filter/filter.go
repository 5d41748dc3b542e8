// Package filter holds the selection that the shared flags make, and tests
// records against it by their keys, before any value is decoded.
package filter

import (
	"math"
	"regexp"
	"slices"

	"github.com/offsetdig/offsetdig/groupmeta"
)

// Filter is a selection. An empty list selects everything.
type Filter struct {
	// Groups and GroupPatterns add up: a group is selected if either has it.
	Groups        []string
	GroupPatterns []*regexp.Regexp
	Topics        []string
	Partitions    []int32
	LogPartitions []int
}

// Span is a stretch of time in epoch milliseconds, with both ends included.
type Span struct{ Since, Until int64 }

// AllTime is the span without ends.
var AllTime = Span{math.MinInt64, math.MaxInt64}

// Contains reports whether a time lies in the span.
func (s Span) Contains(time int64) bool { return time >= s.Since && time <= s.Until }

// ByGroup reports whether only some groups are selected.
func (f *Filter) ByGroup() bool { return len(f.Groups)+len(f.GroupPatterns) > 0 }

// ByTopic reports whether only some topics or partitions are selected.
func (f *Filter) ByTopic() bool { return len(f.Topics)+len(f.Partitions) > 0 }

// OnlyGroups returns the filter without its topics and partitions.
func (f *Filter) OnlyGroups() *Filter {
	return &Filter{Groups: f.Groups, GroupPatterns: f.GroupPatterns, LogPartitions: f.LogPartitions}
}

// Topic reports whether a topic is selected.
func (f *Filter) Topic(topic string) bool {
	return len(f.Topics) == 0 || slices.Contains(f.Topics, topic)
}

// TopicPartition reports whether a partition of a topic is selected.
func (f *Filter) TopicPartition(topic string, partition int32) bool {
	return f.Topic(topic) && (len(f.Partitions) == 0 || slices.Contains(f.Partitions, partition))
}

// LogPartition reports whether a partition of __consumer_offsets is selected.
func (f *Filter) LogPartition(number int) bool {
	return len(f.LogPartitions) == 0 || slices.Contains(f.LogPartitions, number)
}

// Matcher tests keys for one worker, and notes which named groups it has met.
type Matcher struct {
	// Seen is parallel to the filter's Groups.
	Seen []bool

	filter *Filter
	// named replaces the search of a long list of groups.
	named map[string]int
	// matched remembers the patterns' verdicts, which take far longer than a record does.
	matched map[string]bool
}

// Matcher returns a new Matcher.
func (f *Filter) Matcher() *Matcher {
	const shortList = 8
	m := &Matcher{filter: f, Seen: make([]bool, len(f.Groups)), matched: map[string]bool{}}
	if len(f.Groups) > shortList {
		m.named = make(map[string]int, len(f.Groups))
		for i, group := range f.Groups {
			m.named[group] = i
		}
	}
	return m
}

// Group reports whether a group is selected.
func (m *Matcher) Group(id []byte) bool {
	if m.named != nil {
		if i, ok := m.named[string(id)]; ok {
			m.Seen[i] = true
			return true
		}
	} else {
		for i, group := range m.filter.Groups {
			if group == string(id) {
				m.Seen[i] = true
				return true
			}
		}
	}
	if len(m.filter.GroupPatterns) == 0 {
		return len(m.filter.Groups) == 0
	}
	return m.matchesPattern(id)
}

// IsAnotherGroupsCommit looks at no more of a raw key than its type and group.
// When one group is picked, that is all the work that most records need.
func (m *Matcher) IsAnotherGroupsCommit(key []byte) bool {
	if len(key) < 4 || key[0] != 0 || key[1] > 1 {
		return false
	}
	end := 4 + int(key[2])<<8 + int(key[3])
	return end <= len(key) && !m.Group(key[4:end])
}

func (m *Matcher) matchesPattern(id []byte) bool {
	const remembered = 4096
	verdict, known := m.matched[string(id)]
	if !known {
		if len(m.matched) == remembered {
			clear(m.matched)
		}
		verdict = slices.ContainsFunc(m.filter.GroupPatterns, func(p *regexp.Regexp) bool { return p.Match(id) })
		m.matched[string(id)] = verdict
	}
	return verdict
}

// Offset reports whether the topic and partition of an offset's key are selected.
func (m *Matcher) Offset(key *groupmeta.Key) bool {
	f := m.filter
	return (len(f.Topics) == 0 || slices.ContainsFunc(f.Topics, func(topic string) bool { return topic == string(key.Topic) })) &&
		(len(f.Partitions) == 0 || slices.Contains(f.Partitions, key.Partition))
}

// Assignment reports whether any partition of an assignment is selected.
func (f *Filter) Assignment(assignment []groupmeta.TopicPartitions) bool {
	return slices.ContainsFunc(assignment, func(t groupmeta.TopicPartitions) bool {
		return slices.ContainsFunc(t.Partitions, func(partition int32) bool { return f.TopicPartition(t.Topic, partition) })
	})
}
