package recordbatch

import (
	"fmt"
	"io"
)

// uncheckedRead is the most that a Reader buffers on the word of a length field.
// A larger batch is first checksummed piece by piece.
const uncheckedRead = 4 << 20

// Reader yields the batches of one segment in order, and resumes after damage.
type Reader struct {
	// MaxBatchBytes limits a batch, as stored and as decompressed.
	// Zero means [DefaultMaxBatchBytes].
	MaxBatchBytes int

	parser   Parser
	window   window
	position int64
	// nextOffset is the least offset that the next batch may have, or -1.
	nextOffset int64
	// wasted counts the bytes examined for batches that turned out unsound.
	wasted int64
}

// NewReader returns a Reader of the first size bytes of segment. Bytes that a
// live broker appends later are not read.
func NewReader(segment io.ReaderAt, size int64) *Reader {
	r := new(Reader)
	r.Reset(segment, size)
	return r
}

// Reset makes r read another segment, keeping its buffers and its limit.
func (r *Reader) Reset(segment io.ReaderAt, size int64) {
	r.window.reset(segment, size)
	r.position, r.nextOffset, r.wasted = 0, -1, 0
}

// Position returns the byte at which the next call of Next starts. After
// [io.EOF] that is the end of the data, short of any zero-filled tail.
func (r *Reader) Position() int64 { return r.position }

// SkipTo makes Next go on at a byte position, where a batch with an offset of
// at least nextOffset is expected; -1 means any offset. If no batch starts
// there, Next reports damage up to the first one that does.
func (r *Reader) SkipTo(position, nextOffset int64) {
	r.position, r.nextOffset = max(position, 0), nextOffset
}

// Next returns the next batch, which is valid until the following call.
//
// At the end it returns [io.EOF]; zeros that fill the rest of a preallocated
// segment are a clean end. For damage it returns a [*DamageError], and the
// following call goes on after it. A batch may come with that error: a sound one
// for [BadOffset], and otherwise the remains of the damaged one, which are good
// for salvage only. Any other error is from the segment's ReadAt, or is
// [io.ErrUnexpectedEOF] for a segment shorter than its stated size, and is final.
func (r *Reader) Next() (*Batch, error) {
	batch, err := r.next()
	if r.window.err != nil {
		return nil, r.window.err
	}
	return batch, err
}

func (r *Reader) next() (*Batch, error) {
	at := r.position
	if at >= r.window.size {
		return nil, io.EOF
	}
	r.parser.MaxBatchBytes = r.MaxBatchBytes
	size, damage := frame(r.window.view(at, headerSize), r.window.size-at, r.parser.limit())
	if damage != nil {
		// Fewer zeros than that may be the first bytes of a batch that was cut.
		if size == prefixSize && r.window.zeroFrom(at) {
			return nil, io.EOF
		}
		return r.resume(damage, size)
	}
	if !r.affords(at, size) {
		return r.resume(damaged(BadFraming, "length", "it was not checked, after too many false ones"), size)
	}
	if size > uncheckedRead && !r.window.checksumMatches(at, size) {
		r.wasted += size
		return r.resume(damaged(BadCRC, "crc", "it does not match the batch's bytes"), size)
	}
	batch, damage := r.parser.parse(r.window.view(at, int(size)))
	if damage != nil {
		r.wasted += size
		return r.resume(damage, size)
	}
	batch.Position, r.position = at, at+size
	if damage := r.checkOrder(batch); damage != nil {
		return batch, damage
	}
	return batch, nil
}

// checkOrder notices a changed base offset.
func (r *Reader) checkOrder(batch *Batch) *DamageError {
	expected := max(r.nextOffset, 0)
	var reason string
	switch {
	case batch.BaseOffset < expected || batch.LastOffset+1 < batch.BaseOffset:
		reason = fmt.Sprintf("it is %d where at least %d is due", batch.BaseOffset, expected)
		if batch.BaseOffset >= 0 {
			r.nextOffset = batch.LastOffset + 1
		}
	case batch.BaseOffset > expected && r.wasRaised(batch, expected):
		reason = fmt.Sprintf("it is %d although the next batch starts at %d", batch.BaseOffset, int64At(r.window.glance(r.position), 0))
	default:
		r.nextOffset = batch.LastOffset + 1
		return nil
	}
	damage := damaged(BadOffset, "base offset", reason)
	damage.Position, damage.End = batch.Position, r.position
	return damage
}

// wasRaised tells an offset that grew from a gap that compaction left: the next
// batch then fits where this one should have ended. It does so too if its own
// offset fell, but then the batch after that goes on from this one.
func (r *Reader) wasRaised(batch *Batch, expected int64) bool {
	second := r.window.glance(r.position)
	if !plausibleHeader(second) || int64At(second, 0) <= expected || int64At(second, 0) > batch.LastOffset {
		return false
	}
	afterSecond := lastOffset(second) + 1
	third := r.window.glance(r.position + storedSize(second))
	return !plausibleHeader(third) || int64At(third, 0) == afterSecond || int64At(third, 0) <= batch.LastOffset
}
