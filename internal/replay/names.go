package replay

import (
	"slices"
	"strings"

	"github.com/offsetdig/offsetdig/groupmeta"
	"github.com/offsetdig/offsetdig/internal/filter"
	"github.com/offsetdig/offsetdig/internal/source"
)

// Names finds the names of topics that records know only by id.
type Names struct {
	source  *source.Source
	replays []*Replay
	// Thorough allows a look at the commits of groups that the filter leaves out,
	// when nothing else has a name. That reads every partition.
	Thorough bool
	known    map[groupmeta.TopicID]string
}

// NewNames returns Names that know what the directories do.
func NewNames(s *source.Source) *Names {
	return &Names{source: s, known: map[groupmeta.TopicID]string{}}
}

// Add makes what a replay has learnt available.
func (n *Names) Add(r *Replay) { n.replays = append(n.replays, r) }

// Name returns a topic's name, or nothing if no source has it.
func (n *Names) Name(id groupmeta.TopicID) string {
	if name, ok := n.known[id]; ok {
		return name
	}
	for _, r := range n.replays {
		if name, ok := r.State.TopicName(id); ok {
			return name
		}
	}
	name, ok := n.source.Inputs.Topics.Name(id)
	if !ok && n.Thorough && n.source.Filter.ByGroup() {
		n.Thorough = false
		everything := n.source.Again(&filter.Filter{})
		for _, p := range everything.Partitions {
			r := Present(everything, p, nil)
			for o := range r.State.Offsets() {
				if !o.TopicID.IsZero() {
					n.known[o.TopicID] = o.Topic
				}
			}
			if name, ok := r.State.TopicName(id); ok {
				n.known[id] = name
			}
		}
		return n.known[id]
	}
	return name
}

// Resolve fills in the names that a member's partitions lack.
func (n *Names) Resolve(m *groupmeta.Member) {
	for _, topics := range [...][]groupmeta.TopicPartitions{m.Assignment, m.Revoking} {
		changed := false
		for i := range topics {
			if topics[i].Topic == "" && !topics[i].TopicID.IsZero() {
				topics[i].Topic, changed = n.Name(topics[i].TopicID), true
			}
		}
		if changed {
			slices.SortStableFunc(topics, func(a, b groupmeta.TopicPartitions) int { return strings.Compare(a.Topic, b.Topic) })
		}
	}
}
