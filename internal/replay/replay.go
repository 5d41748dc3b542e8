// Package replay runs the records of a log partition through a groupmeta.State.
// It chooses among the partition's copies, skips what overlaps, and keeps track
// of what damage and compaction have taken. Questions watch it through hooks.
package replay

import (
	"math"

	"github.com/offsetdig/offsetdig/groupmeta"
	"github.com/offsetdig/offsetdig/internal/finding"
	"github.com/offsetdig/offsetdig/internal/logdir"
	"github.com/offsetdig/offsetdig/internal/scan"
	"github.com/offsetdig/offsetdig/internal/source"
	"github.com/offsetdig/offsetdig/recordbatch"
)

// Now stands for the end of the log where a time is expected.
const Now = math.MaxInt64

// Replay is the replay of one log partition, under way or finished.
type Replay struct {
	State groupmeta.State
	// Replica is the copy being read and, at the end, the most advanced one.
	Replica *logdir.Replica
	// Segment, Batch and Record are what is being applied, for hooks to look at.
	Segment *logdir.Segment
	Batch   *Batch
	Record  Record
	Coverage
	// StaleBelow is a log offset that damage follows: what was committed below it
	// may have been replaced by a record that was lost.
	StaleBelow int64

	// OnRecord, if set, runs before each selected record is applied, and also
	// for those that are not applied because they overlap or come too late.
	OnRecord func()
	// OnBatchEnd, if set, runs after each batch and reports whether to go on.
	OnBatchEnd func() bool

	source *source.Source
	report finding.Reporter
	// until is the time of the last records to apply.
	until int64
	// streams is as in scan.Options; keep as in collector.
	streams int
	keep    func(*recordbatch.Record) bool
	// partOfLogWillDo says that the question is about the files, not the offsets.
	partOfLogWillDo bool
	// restartable and replaceable say that the run is to stop when a live broker
	// changes the files, or at damage.
	restartable, replaceable bool
	outcome                  outcome

	// reached follows the last batch applied; batches below overlapEnd are skipped.
	reached, overlapEnd int64
	overlapNoted        bool
	// midBatch says that the current batch goes on in the next chunk.
	midBatch bool
}

// outcome is how a run ended.
type outcome uint8

const (
	finished outcome = iota
	stoppedByHook
	filesChanged
	damaged
)

// leg is the part of one copy that a replay reads.
type leg struct {
	replica      *logdir.Replica
	from, before int64
}

func whole(replica *logdir.Replica) []leg { return []leg{{replica, 0, math.MaxInt64}} }

func newReplay(s *source.Source, until int64) *Replay {
	return &Replay{source: s, report: s.Report, until: until, Coverage: newCoverage()}
}

// LogPartition returns the partition's number, or logdir.UnknownPartition.
func (r *Replay) LogPartition() int { return r.Replica.LogPartition }

// Source returns what is being replayed.
func (r *Replay) Source() *source.Source { return r.source }

func (r *Replay) run(route []leg) outcome {
	for _, l := range route {
		if r.Replica = l.replica; r.outcome == finished {
			r.runLeg(l)
		}
	}
	return r.outcome
}

func (r *Replay) runLeg(l leg) {
	if l.from == 0 {
		r.reportMissingSegments()
	}
	options := r.source.ScanOptions()
	options.From, options.Streams = l.from, r.streams
	r.Coverage.beginLeg(l)
	f := r.source.Filter
	newCollector := func() *collector {
		if r.keep == nil && (f.ByGroup() || f.ByTopic()) {
			return &collector{matcher: f.Matcher()}
		}
		return &collector{keep: r.keep}
	}
	for chunk := range scan.Chunks(l.replica, options, newCollector) {
		if chunk.Relisted && r.restartable {
			r.outcome = filesChanged
		}
		if r.outcome != finished || !r.applyChunk(chunk, l.before) {
			break
		}
		for _, f := range chunk.Findings {
			r.say(f)
		}
	}
	if f, missing := r.Coverage.endLeg(r.reached); missing && r.outcome == finished {
		r.say(f)
	}
}

// say reports a finding, or gives up on a damaged copy that another can replace.
func (r *Replay) say(f finding.Finding) {
	if r.outcome != finished {
		return
	}
	if f.Severity == finding.Error {
		r.StaleBelow = max(r.StaleBelow, r.reached, r.Record.LogOffset)
		if f.Code != finding.UndecodableRecord || f.FirstLogOffset.Value != r.Record.LogOffset {
			r.Coverage.excuseGap()
		}
		if r.replaceable {
			r.outcome, f.Severity, f.Remedy = damaged, finding.Warning, "another copy that is as far on is read instead"
		}
	}
	r.report(f)
}

// applyChunk reports whether the leg goes on after the chunk.
func (r *Replay) applyChunk(chunk *scan.Chunk[*collector], before int64) bool {
	c := chunk.Sink
	if c.matcher != nil {
		r.source.SawNamed(c.matcher, r.Replica)
	}
	if chunk.Segment != r.Segment && len(c.batches) > 0 {
		r.Segment, r.overlapEnd, r.overlapNoted = chunk.Segment, r.reached, false
		r.Coverage.beginSegment(chunk.Segment)
	}
	data, start := c.bytes, int32(0)
	for i := range c.batches {
		b := &c.batches[i]
		if b.LastLogOffset >= before {
			return false
		}
		if b.LastLogOffset < r.overlapEnd {
			r.judgeOverlap(b)
		}
		b.continued = i == 0 && r.midBatch
		r.midBatch = chunk.MidBatch && i == len(c.batches)-1
		if r.Batch = b; !b.Overlapped {
			r.Coverage.pass(b, &r.State)
		}
		for _, e := range c.entries[start:b.end] {
			record := &r.Record
			record.LogOffset, record.Time, record.rawSize = e.logOffset, e.time, e.rawSize
			record.Key, data = cut(data, e.keySize)
			record.Value, data = cut(data, e.valueSize)
			r.applyRecord(b)
		}
		if start = b.end; !b.Overlapped {
			r.reached = b.LastLogOffset + 1
		}
		if r.OnBatchEnd != nil && !r.midBatch && !r.OnBatchEnd() {
			r.outcome = stoppedByHook
		}
		if r.outcome != finished {
			return false
		}
	}
	return true
}

func (r *Replay) applyRecord(b *Batch) {
	record := &r.Record
	if r.OnRecord != nil {
		r.OnRecord()
	}
	if b.Overlapped || record.Time > r.until || r.keep != nil {
		return
	}
	var err error
	if b.Control {
		var marker recordbatch.Marker
		var ok bool
		if marker, ok, err = (&recordbatch.Record{Key: record.Key, Value: record.Value}).Marker(); ok {
			r.State.EndTransaction(b.ProducerID, marker.Commit)
		}
	} else {
		err = r.State.Apply(record.Key, record.Value, record.LogOffset, b.ProducerID)
	}
	if err != nil {
		r.say(scan.RecordFinding(r.Segment, b.Position, record.LogOffset, err))
	}
}

// judgeOverlap decides about a batch below the log offset that earlier segments
// reached. A broker skips it as a repeat. But one newer than all before it is no
// repeat: then an earlier base offset was damaged, and skipping would lose commits.
func (r *Replay) judgeOverlap(b *Batch) {
	where := func(f finding.Finding) finding.Finding {
		return f.In(r.Segment.Path).Of(r.LogPartition()).At(b.Position).From(b.BaseLogOffset)
	}
	if b.Overlapped = b.Newest <= r.Newest || r.Segment.Leftover; !b.Overlapped {
		r.say(where(finding.New(finding.Error, finding.BadLogOffset,
			"the batch at byte %d has log offset %d and is newer than the segment before, which claims to reach %d; both are replayed",
			b.Position, b.BaseLogOffset, r.overlapEnd)).Fix("a base offset is damaged, or these files are of different logs; compare with another replica"))
		r.overlapEnd = 0
	} else if !r.overlapNoted {
		r.overlapNoted = true
		r.say(where(finding.New(finding.Warning, finding.OverlappingSegments,
			"it starts at log offset %d, but earlier segments reach %d; its batches below that are skipped, as by a broker", b.BaseLogOffset, r.overlapEnd)).
			Fix("the files were probably copied at different times; copy the directory again in one go"))
	}
}

// reportMissingSegments says what a replay of the replica lacks from the start.
func (r *Replay) reportMissingSegments() {
	replica := r.Replica
	replica.ReportLeftOut(func(f finding.Finding) {
		if r.say(f); f.Severity == finding.Error {
			r.StaleBelow = math.MaxInt64
		}
	})
	if len(replica.Segments) == 0 {
		return
	}
	const lacking = "a segment lacks the offset of every partition that was idle while it was written"
	first, epochs := replica.Segments[0], replica.Epochs()
	var f finding.Finding
	switch {
	case replica.Unnamed > 0:
		f = finding.New(finding.Error, finding.MissingRecords, "only %d of its %d segments were named, and %s",
			len(replica.Segments), len(replica.Segments)+replica.Unnamed, lacking).In(replica.Dir).Fix("name the directory instead")
		if !replica.Segments[len(replica.Segments)-1].Active {
			r.StaleBelow = math.MaxInt64
		}
	case first.BaseOffset == 0 || len(replica.Orphans) > 0:
		return
	case len(epochs) > 0 && epochs[0].FirstOffset >= first.BaseOffset:
		f = finding.New(finding.Note, finding.MissingRecords, "the log starts at log offset %d: its broker has deleted the older segments", first.BaseOffset).In(replica.Dir).
			Fix("make sure that the topic's cleanup.policy is compact alone")
	default:
		f = finding.New(finding.Error, finding.MissingRecords, "it starts at log offset %d, so older segments may be missing, and %s", first.BaseOffset, lacking).
			In(first.Path).Fix("copy the partition's whole directory")
	}
	if r.partOfLogWillDo {
		f.Severity = finding.Note
	}
	r.say(f.Of(replica.LogPartition))
}

// Forget frees the state of a finished replay, and keeps its coverage.
func (r *Replay) Forget() {
	r.State, r.OnRecord, r.OnBatchEnd, r.Batch, r.Record = groupmeta.State{}, nil, nil, nil, Record{}
}
