package recordbatch

import "math"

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
		return size == headerSize || codec != Uncompressed
	case codec == Uncompressed:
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
