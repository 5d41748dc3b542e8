package history

import (
	"github.com/offsetdig/offsetdig/groupmeta"
	"github.com/offsetdig/offsetdig/internal/optional"
)

// A commit is a jump if it advances by at least minJump, and by more than
// jumpFactor times its largest recent step, once it has made minSteps.
const (
	jumpFactor = 20
	minJump    = 1000
	minSteps   = 3
	// paceDecay fades a large step, to a third after twenty more.
	paceDecay = 0.95
)

// pace is how fast one offset has been advancing.
type pace struct {
	largest float32
	steps   int32
}

func (c *chronicle) committed(change *groupmeta.Change) {
	for change.Slot >= len(c.paces) {
		c.paces = append(c.paces, pace{})
	}
	p, kind := &c.paces[change.Slot], Commit
	step, farBeyond := change.Offset.Offset-change.Previous.Offset, false
	switch {
	case !change.HasPrevious:
		*p = pace{}
	case change.Offset.Offset < change.Previous.Offset:
		kind = Rewind
	case step > 0 && change.Previous.Offset >= 0 && change.Previous.LogOffset >= max(c.replay.GapEnd, c.replay.StaleBelow): // A step across a gap may be many.
		if farBeyond = float32(step) > jumpFactor*p.largest; farBeyond && step >= minJump && p.steps >= minSteps {
			kind = Jump
		}
		p.largest, p.steps = max(float32(step), paceDecay*p.largest), min(p.steps+1, minSteps)
	}
	// A reset needs no history to be a jump: nobody read what it passes over.
	mayBeReset := change.Offset.LeaderEpoch == -1 && (c.options.ResetsToo || farBeyond && c.options.Only.Has(Jump))
	if !c.options.Only.Has(kind) && !mayBeReset || !c.options.Span.Contains(c.replay.Record.Time) {
		return
	}
	reset := c.looksLikeReset(change, kind)
	if reset && farBeyond {
		kind = Jump
	}
	if !c.options.Only.Has(kind) && (!reset || !c.options.ResetsToo) {
		return
	}
	if e := c.addOffsetEvent(kind, change); e != nil && reset {
		e.Cause = Reset
	}
}

// looksLikeReset applies what is known of kafka-consumer-groups --reset-offsets:
// it works only on an empty group, and writes no leader epoch, no metadata and
// no transaction. Some consumers that assign partitions themselves do the same,
// so it must also be unlike what the group did before.
func (c *chronicle) looksLikeReset(change *groupmeta.Change, kind Kind) bool {
	o := &change.Offset
	if o.LeaderEpoch != -1 || o.Metadata != "" || change.ProducerID != groupmeta.NoProducer || c.replay.InCleanedRange(o.LogOffset) {
		return false
	}
	v := c.views[change.Group]
	if v != nil {
		if c.refresh(v); len(v.members) > 0 {
			return false
		}
	}
	previous := &change.Previous
	return v != nil && v.hasProtocol || kind != Commit || change.HasPrevious && (previous.LeaderEpoch != -1 || previous.Metadata != "")
}

// addOffsetEvent returns the event added, or nil if its partition is not selected.
func (c *chronicle) addOffsetEvent(kind Kind, change *groupmeta.Change) *Event {
	o := &change.Offset
	if !c.options.Topics.TopicPartition(o.Topic, o.Partition) {
		return nil
	}
	c.events = append(c.events, c.event(kind, change.Group))
	e := &c.events[len(c.events)-1]
	e.Topic, e.Partition, e.Previous = o.Topic, o.Partition, optional.If(change.Previous.Offset, change.HasPrevious)
	e.MaybeStale = change.HasPrevious && change.Previous.LogOffset < c.replay.StaleBelow
	if kind == Delete {
		return e
	}
	e.Offset, e.LeaderEpoch = optional.Of(o.Offset), o.LeaderEpoch
	e.ProducerID = optional.If(change.ProducerID, change.ProducerID != groupmeta.NoProducer)
	// Where the cleaner has been, the record of the group at that time may be gone.
	if v := c.views[change.Group]; v != nil && !c.replay.InCleanedRange(o.LogOffset) {
		c.refresh(v)
		e.Member = v.holder(o, c.names)
	}
	return e
}
