package recordbatch

import (
	"fmt"
	"strconv"
)

// DamageKind says what is wrong with a stretch of a segment.
type DamageKind uint8

// The kinds of damage.
const (
	// BadCRC is a batch whose bytes do not match its checksum.
	BadCRC DamageKind = iota + 1
	// BadFraming is a stretch where no batch can be delimited.
	BadFraming
	// TornTail is a last batch that was not written, or not copied, to its end.
	TornTail
	// BadOffset is a sound batch whose offset, which no checksum covers, is out
	// of order. Its keys and values can be trusted.
	BadOffset
	// BadRecords is a batch whose records do not decompress or parse.
	BadRecords
	// TooLarge is a batch above the size limit, as stored or decompressed.
	TooLarge
)

// String describes the kind in a few words.
func (k DamageKind) String() string {
	if k < BadCRC || k > TooLarge {
		return "damage " + strconv.Itoa(int(k))
	}
	return [...]string{"bad CRC", "broken framing", "torn tail", "offset out of order", "unreadable records", "batch too large"}[k-BadCRC]
}

// DamageError describes bytes that could not be read as they stand.
// It is never final: a [Reader] goes on at End.
type DamageError struct {
	// Kind says what is wrong.
	Kind DamageKind
	// Position is the first byte of the first batch affected, and End the first
	// byte after the damage.
	Position, End int64
	// FirstOffset and NextOffset bound the offsets that the bytes may have held:
	// from the first, up to but not including the second. Each is -1 if unknown.
	FirstOffset, NextOffset int64
	// Field names the part of the format that is wrong, and Reason says how.
	Field, Reason string
}

// Error implements error.
func (e *DamageError) Error() string {
	return fmt.Sprintf("recordbatch: %s at byte %d: %s: %s", e.Kind, e.Position, e.Field, e.Reason)
}

func damaged(kind DamageKind, field, reason string) *DamageError {
	return &DamageError{Kind: kind, Field: field, Reason: reason, FirstOffset: -1, NextOffset: -1}
}
