package replay

import (
	"math"

	"github.com/offsetdig/offsetdig/groupmeta"
	"github.com/offsetdig/offsetdig/internal/filter"
)

// Coverage is which part of a log's past is still there.
//
// Compaction leaves gaps in the log offsets. A record that it removed was
// replaced by one that the cleaner had also reached, so the past is exact before
// the first gap, and again from the end of the cleaned range on.
type Coverage struct {
	// Oldest and Newest are the times of the records passed, or -1.
	Oldest, Newest int64
	// GapEnd is the log offset after the last gap so far, or 0.
	GapEnd int64
	// Erased is the time about which records may be missing, if GapEnd is not 0.
	Erased filter.Span

	leg      leg
	expected int64 // The next log offset, or -1 if a gap is already accounted for.
	// The cleaned range ends at the cleaner's checkpoint or, if the gaps show that
	// to be out of date, at the active segment.
	checkpoint, active mark
	// nextMark is the lowest log offset at which a mark needs attention.
	nextMark int64
}

// mark finds the time from which nothing before a log offset is needed.
type mark struct {
	logOffset int64
	reached   bool
	time      int64
	// open holds the producers whose transactions span the mark: their records
	// replace older ones before they take effect.
	open map[int64]bool
}

func newCoverage() Coverage { return Coverage{Oldest: -1, Newest: -1} }

// Compacted reports whether records have been removed.
func (c *Coverage) Compacted() bool { return c.GapEnd > 0 }

// Lacks reports whether records from a span of time may have been removed.
func (c *Coverage) Lacks(span filter.Span) bool {
	return c.Compacted() && span.Until >= c.Erased.Since && span.Since <= c.Erased.Until
}

// CompleteSince returns the time from which the past is exact. It needs Compacted.
func (c *Coverage) CompleteSince() int64 { return c.Erased.Until + 1 }

// InCleanedRange reports whether the cleaner may have removed records around a log offset.
func (c *Coverage) InCleanedRange(logOffset int64) bool {
	return c.Compacted() && (logOffset < c.checkpoint.logOffset || c.GapEnd > c.checkpoint.logOffset && logOffset < c.active.logOffset)
}

// MayBeDeleted reports whether a commit came from an older copy, and the copy
// that continues it has a gap in which its tombstone may have been.
func (c *Coverage) MayBeDeleted(logOffset int64) bool {
	return logOffset < c.leg.from && c.GapEnd > c.leg.from && c.leg.segments == nil
}

func (c *Coverage) beginLeg(l leg) {
	c.leg, c.expected, c.nextMark = l, l.from, 0
	c.checkpoint, c.active = mark{logOffset: l.replica.CleanerPoint().Or(0)}, mark{logOffset: math.MaxInt64}
	if n := len(l.replica.Segments); n > 0 {
		c.active.logOffset = l.replica.Segments[n-1].BaseOffset
	}
}

// excuseGap keeps the records lost to damage from passing for compaction.
func (c *Coverage) excuseGap() { c.expected = -1 }

// pass takes account of a batch that is about to be applied.
func (c *Coverage) pass(b *Batch, state *groupmeta.State) {
	if b.count == 0 {
		return
	}
	if b.first > c.expected && c.expected >= 0 {
		c.gap(b.first)
	}
	if b.last-b.first >= int64(b.count) {
		c.gap(b.last)
	}
	if c.Oldest < 0 {
		c.Oldest = b.Newest
	}
	c.expected, c.Newest = b.last+1, max(c.Newest, b.Newest)
	if c.expected >= c.nextMark {
		c.nextMark = min(c.checkpoint.pass(b, c.Newest, state), c.active.pass(b, c.Newest, state))
	}
}

func (c *Coverage) gap(end int64) {
	if !c.Compacted() {
		c.Erased = filter.Span{Since: c.Newest, Until: math.MaxInt64 - 1}
	}
	c.GapEnd = max(c.GapEnd, end)
}

// pass returns the lowest next log offset at which the mark must see another batch.
func (m *mark) pass(b *Batch, newest int64, state *groupmeta.State) int64 {
	if !m.reached && b.last+1 < m.logOffset {
		return m.logOffset
	}
	if !m.reached {
		m.reached, m.time, m.open = true, newest, map[int64]bool{}
		for producerID := range state.Pending() {
			m.open[producerID] = true
		}
		if b.ProducerID != groupmeta.NoProducer {
			m.open[b.ProducerID] = true
		}
	}
	if b.Control && m.open[b.ProducerID] {
		m.time = newest
		delete(m.open, b.ProducerID)
	}
	if len(m.open) > 0 {
		return 0
	}
	return math.MaxInt64
}

func (c *Coverage) endLeg(reached int64) {
	if end := min(max(reached, c.active.logOffset), c.leg.before); c.expected >= 0 && end > c.expected && end != math.MaxInt64 {
		c.gap(end)
	}
	switch {
	case c.GapEnd <= c.leg.from:
	case c.GapEnd <= c.checkpoint.logOffset && c.checkpoint.reached:
		c.Erased.Until = c.checkpoint.time
	case c.GapEnd <= c.active.logOffset && c.active.reached:
		c.Erased.Until = c.active.time
	case c.GapEnd <= max(c.checkpoint.logOffset, c.active.logOffset) || c.leg.before == math.MaxInt64:
		c.Erased.Until = c.Newest
	}
}
