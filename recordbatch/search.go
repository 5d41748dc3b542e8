package recordbatch

import "encoding/binary"

const (
	// candidateBytes is how much of a possible batch is examined before its CRC.
	candidateBytes = 128
	// trustedRun is more sound batches in a row than a record holds, by default.
	trustedRun = 1 << 20
	// mostDoubts bounds the look ahead, and so how often a byte can be searched.
	mostDoubts = 8
)

// run is sound batches end to end, with rising offsets. A good CRC does not make
// them the log's own: a client's value may hold batches, and a wrapper of magic 0
// or 1 shows its messages wherever its codec could not shrink them.
type run struct {
	start, end             int64
	baseOffset, lastOffset int64
	count                  int
	// isValue says that the length before its start spans it, as a value's would.
	isValue bool
	// inWreck says that it lies within what the damaged batch claims.
	inWreck bool
}

// search returns the first position from at on where the log goes on, or the
// size of the segment. It looks for a run that is surely the log's, and then
// takes any doubtful one before it whose offsets fit in between.
func (r *Reader) search(at int64, remains wreck) int64 {
	floor := r.nextOffset
	if floor < 0 && remains.end != 0 {
		floor = remains.baseOffset
	}
	var doubtful, early []run // Lone batches at or above the floor, and runs below it.
	var found run
	for at = r.nextSound(at); at < r.window.size && len(doubtful)+len(early) < mostDoubts; at = r.nextSound(found.end) {
		found = r.runAt(at, floor)
		inWreck := remains.credible && found.end <= remains.end
		followed, last := r.followed(found), r.endsAt(found.end) && (!inWreck || near(floor, found.baseOffset))
		switch {
		case found.isValue, inWreck && r.offsetAt(remains.end) > remains.lastOffset && !r.endsWreck(at):
			// Part of a batch whose end is known.
		case found.baseOffset >= floor && (followed || last || found.count > 1), inWreck && r.endsWreck(at):
			return firstFitting(doubtful, floor, found)
		case found.baseOffset >= floor:
			found.inWreck = inWreck
			doubtful = append(doubtful, found)
		case found.end-at > trustedRun:
			return firstFitting(early, 0, found)
		case (followed || found.count > 1) && (!inWreck || r.nextOffset < 0 && r.endsAt(found.end)):
			early = append(early, found)
		}
	}
	if len(early) > 0 { // The log stays below the floor, so that was raised unseen.
		return early[0].start
	}
	for _, d := range doubtful {
		if !d.inWreck && (floor < 0 || near(floor, d.baseOffset)) {
			return d.start
		}
	}
	return at
}

// firstFitting returns the start of the first run whose offsets lie between floor
// and a sure run, or else that of the sure run.
func firstFitting(runs []run, floor int64, sure run) int64 {
	for _, d := range runs {
		if d.lastOffset < sure.baseOffset && (floor > 0 || near(d.lastOffset, sure.baseOffset)) {
			return d.start
		}
	}
	return sure.start
}

// endsWreck reports whether the damaged batch is sound if it ends at a position,
// so that only its length was wrong.
func (r *Reader) endsWreck(at int64) bool {
	size := at - r.position
	if size < int64(minSize[0]) || !r.affords(r.position, size) {
		return false
	}
	r.wasted += size
	return r.window.checksumMatches(r.position, size)
}

// runAt follows the run that starts with a sound batch. It stops where offsets
// from below floor pass it, since only those below are suspect.
func (r *Reader) runAt(at, floor int64) run {
	head := r.window.peek(at, headerSize)
	if !hasHeader(head) { // The segment has become unreadable.
		return run{start: at, end: at + 1}
	}
	found := run{start: at, end: at + storedSize(head), baseOffset: int64At(head, 0), lastOffset: lastOffset(head), count: 1}
	if found.isValue = r.precededBy(at, binary.BigEndian.AppendUint32(nil, uint32(found.end-at))); found.isValue {
		return found // Under magic 0 and 1 a value ends its message, so the log's next batch follows directly.
	}
	for found.end-at <= trustedRun {
		head = r.window.peek(found.end, candidateBytes)
		if !plausibleHeader(head) {
			// Several batches that end with the segment are more likely the log's than a value cut just there.
			found.isValue = (len(head) > 0 || found.count == 1) && r.precededBy(at, binary.AppendVarint(nil, found.end-at))
			break
		}
		base, last, size := int64At(head, 0), lastOffset(head), storedSize(head)
		if base <= found.lastOffset || found.baseOffset < floor && base >= floor || !r.soundAt(found.end, head) {
			break
		}
		found.end, found.lastOffset, found.count = found.end+size, last, found.count+1
	}
	return found
}

func (r *Reader) precededBy(at int64, length []byte) bool {
	at -= int64(len(length))
	return at >= r.position && string(r.window.peek(at, len(length))) == string(length)
}

// nextSound returns the first position from at on where a sound batch starts, or
// the size of the segment.
func (r *Reader) nextSound(at int64) int64 {
	for at < r.window.size {
		data := r.window.view(at, firstRead+candidateBytes)
		for i := range min(firstRead, len(data)-magicAt) {
			// Most positions fail here: a known magic, and a length that is not zero.
			if data[i+magicAt] <= 2 && int32At(data, i+lengthAt) > 0 && r.soundAt(at+int64(i), data[i:]) {
				return at + int64(i)
			}
		}
		at += firstRead
	}
	return max(r.window.size, r.position)
}

// soundAt tests a candidate, the cheap tests first. head holds its first bytes.
func (r *Reader) soundAt(at int64, head []byte) bool {
	size := storedSize(head)
	if size > r.window.size-at || !plausibleHeader(head) || !plausibleFirstRecord(head, size) || !r.affords(at, size) {
		return false
	}
	if r.window.checksumMatches(at, size) {
		return true
	}
	r.wasted += size
	return false
}

// followed reports whether the bytes after a run start with an offset just above
// its own, whatever has become of the rest of that batch.
func (r *Reader) followed(found run) bool {
	offset := r.window.peek(found.end, lengthAt)
	return len(offset) == lengthAt && near(found.lastOffset+1, int64At(offset, 0))
}

// endsAt reports whether the segment ends at a position, or its zeros start.
func (r *Reader) endsAt(at int64) bool {
	head := r.window.peek(at, headerSize)
	return len(head) == 0 || len(head) == headerSize && [headerSize]byte(head) == [headerSize]byte{}
}
