package recordbatch

import (
	"math"
)

// candidateBytes is how much of a possible batch is examined before its CRC.
const candidateBytes = 128

// wreck is what the header of a damaged batch still says about it.
type wreck struct {
	// end is where the batch seems to end. Client data inside it may imitate a batch.
	end        int64
	lastOffset int64
	// confirmed says that the next batch does start at end.
	confirmed bool
}

// resume finds where sound data goes on after the batch at r.position, which
// claims size bytes, and completes the account of the damage.
func (r *Reader) resume(damage *DamageError, size int64) (*Batch, error) {
	at, claimedEnd := r.position, r.position+size
	remains, recognized := r.inspect(at, size)
	next := remains.end
	if !remains.confirmed {
		next = r.search(at+1, remains)
	}
	last := next >= r.window.size
	switch {
	case damage.Kind == BadCRC && last && claimedEnd < next && r.window.zeroFrom(claimedEnd-8):
		damage.Kind, damage.Reason = TornTail, "the batch runs out into zeros"
	case damage.Kind == TornTail && recognized && remains.end == next:
		damage.Kind = BadFraming // The records are all there, so the length is wrong.
	case damage.Kind == TornTail && !last, damage.Kind == TooLarge && next != claimedEnd:
		damage.Kind = BadFraming
	case damage.Kind == BadCRC && next != claimedEnd && (!last || !r.window.zeroFrom(claimedEnd)):
		damage.Kind, damage.Field, damage.Reason = BadFraming, "length", "the batch fails its CRC and no sound one follows it directly"
	}
	damage.Position, damage.End, damage.FirstOffset = at, next, r.nextOffset
	if head := r.window.peek(next, headerSize); hasHeader(head) {
		damage.NextOffset = int64At(head, 0)
	}
	r.position = next

	if !recognized || damage.Kind == TooLarge {
		return nil, damage
	}
	salvage := min(next-at, uncheckedRead)
	if damage.Kind == BadCRC {
		salvage = size
	}
	data := r.window.view(at, int(salvage))
	if !hasHeader(data) {
		return nil, damage
	}
	batch := r.parser.open(data)
	batch.Position = at
	return batch, damage
}

// inspect reads the header of a damaged batch, if it still looks like one.
func (r *Reader) inspect(at, size int64) (wreck, bool) {
	head := r.window.view(at, headerSize)
	if !hasHeader(head) || !plausibleFields(head) || head[magicAt] == 0 && size == prefixSize {
		return wreck{}, false
	}
	remains := wreck{end: at + size, lastOffset: lastOffset(head)}
	following := r.window.peek(max(at+size, at), headerSize)
	if size >= int64(minSize[head[magicAt]]) && plausibleHeader(following) && int64At(following, 0) == remains.lastOffset+1 {
		remains.confirmed = true
		return remains, true
	}
	if head[magicAt] == 2 && head[attributesAt+1]&codecMask == 0 {
		if end, ok := r.recordsEnd(at, int32At(head, countAt)); ok {
			remains.end = end
		}
	}
	return remains, true
}

// recordsEnd finds the end of an uncompressed batch without its length field,
// by the sizes of its records.
func (r *Reader) recordsEnd(batchAt int64, count int32) (int64, bool) {
	const minRecordSize = 6
	at := batchAt + headerSize
	defer func() { r.wasted += min(at, r.window.size) - batchAt }()
	for ; count > 0; count-- {
		size, n := varint(r.window.view(at, 5), 0)
		if n == failed || size < minRecordSize || size > uncheckedRead || !r.affords(batchAt, at-batchAt+size) {
			return 0, false
		}
		at += int64(n) + size
	}
	return at, true
}

// search returns the first position from at on where a sound batch starts, or
// the size of the segment.
func (r *Reader) search(at int64, remains wreck) int64 {
	for at < r.window.size {
		data := r.window.view(at, firstRead+candidateBytes)
		for i := range min(firstRead, len(data)-magicAt) {
			// Most positions fail here: a known magic, and a length that is not zero.
			if data[i+magicAt] <= 2 && int32At(data, i+lengthAt) > 0 && r.soundAt(at+int64(i), data[i:], remains) {
				return at + int64(i)
			}
		}
		at += firstRead
	}
	return max(r.window.size, r.position)
}

// soundAt tests a candidate, the cheap tests first. head holds its first bytes.
func (r *Reader) soundAt(at int64, head []byte, remains wreck) bool {
	size := storedSize(head)
	if size > r.window.size-at || !plausibleHeader(head) || !plausibleFirstRecord(head, size) {
		return false
	}
	offset := int64At(head, 0)
	// The messages inside a wrapper have checksums too, but earlier offsets.
	if head[magicAt] < 2 && offset < r.nextOffset {
		return false
	}
	// A batch inside the damaged one is a client's data, unless the log goes on from it.
	if at < remains.end && (offset <= remains.lastOffset || !r.boundaryAt(at+size)) {
		return false
	}
	if !r.affords(at, size) {
		return false
	}
	if r.window.checksumMatches(at, size) {
		return true
	}
	r.wasted += size
	return false
}

// boundaryAt reports whether a batch could end at a position.
func (r *Reader) boundaryAt(at int64) bool {
	head := r.window.peek(at, headerSize)
	return len(head) == 0 || plausibleHeader(head) || len(head) == headerSize && [headerSize]byte(head) == [headerSize]byte{}
}

// affords keeps the work linear: the bytes spent on false batches are capped at
// a multiple of the position. No candidate may take more than half of what is
// left, so large false ones cannot starve smaller real ones.
func (r *Reader) affords(at, size int64) bool {
	allowance := 4*int64(max(r.parser.limit(), DefaultMaxBatchBytes)) + 8*at
	return size <= (allowance-r.wasted)/2
}

// plausibleHeader reports whether Kafka could have written the header at the
// start of b.
func plausibleHeader(b []byte) bool {
	return hasHeader(b) && storedSize(b) >= int64(minSize[b[magicAt]]) && plausibleFields(b)
}

// plausibleFields is plausibleHeader without the length. It needs hasHeader.
func plausibleFields(b []byte) bool {
	if int64At(b, 0) < 0 {
		return false
	}
	if b[magicAt] < 2 {
		attributes := b[legacyAttributesAt]
		return attributes&^(codecMask|logAppendTimeFlag) == 0 && Codec(attributes&codecMask) <= LZ4
	}
	count, lastDelta := int32At(b, countAt), int32At(b, lastDeltaAt)
	return b[attributesAt] == 0 && Codec(b[attributesAt+1]&codecMask) <= Zstd &&
		count >= 0 && int64(count) <= int64(lastDelta)+1 && int64At(b, producerIDAt) >= -1
}

// plausibleFirstRecord tests what follows a plausible header, as far as b goes.
func plausibleFirstRecord(b []byte, size int64) bool {
	if b[magicAt] < 2 {
		keyAt := legacyTimestampAt + 8*int(b[magicAt])
		keySize := int64(int32At(b, keyAt))
		valueAt := int64(keyAt) + 4 + max(keySize, 0)
		if keySize < -1 || valueAt+4 > size {
			return false
		}
		return valueAt+4 > int64(len(b)) || valueAt+4+int64(max(int32At(b, int(valueAt)), 0)) == size
	}
	count, area := int32At(b, countAt), b[headerSize:min(int64(len(b)), size)]
	switch codec := Codec(b[attributesAt+1] & codecMask); {
	case count == 0:
		return size == headerSize || codec != None
	case codec == None:
		recordSize, pos := varint(area, 0)
		if pos >= len(area) || recordSize < 6 || recordSize > math.MaxInt32 || area[pos] != 0 {
			return false
		}
		end := headerSize + int64(pos) + recordSize
		return end == size || count > 1 && end < size
	default:
		// Raw snappy has no signature.
		signature := [...]string{Gzip: "\x1f\x8b", LZ4: "\x04\x22\x4d\x18", Zstd: "\x28\xb5\x2f\xfd"}[codec]
		return len(area) >= len(signature) && string(area[:len(signature)]) == signature
	}
}
