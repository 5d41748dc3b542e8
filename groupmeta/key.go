package groupmeta

import (
	"encoding/binary"

	"github.com/offsetdig/offsetdig/internal/wire"
)

// KeyType is the number with which a key starts. Older Kafka documents call it
// the key's version.
type KeyType int16

// String returns Kafka's name for the record in snake case, such as
// "offset_commit" or "consumer_group_member_metadata", or else "unknown".
func (t KeyType) String() string {
	if !t.known() {
		return "unknown"
	}
	return recordTypes[t].name
}

// IsOffsetCommit reports whether the key addresses a committed offset.
// Types 0 and 1 both do.
func (t KeyType) IsOffsetCommit() bool { return t == 0 || t == 1 }

func (t KeyType) known() bool {
	return t >= 0 && int(t) < len(recordTypes) && recordTypes[t].key != 0
}

// keyShape is what follows the group id in a key.
type keyShape uint8

const (
	offsetKey keyShape = iota + 1
	groupKey
	memberKey
	regexKey
)

// Key is a decoded key. Its slices borrow the bytes given to Decode, and are
// nil where its type has no such field.
type Key struct {
	// Type is the kind of record.
	Type KeyType
	// Group is the group id, which every type has.
	Group []byte
	// Topic and Partition are what an offset commit is for.
	Topic     []byte
	Partition int32
	// MemberID is in the keys of the records about one member.
	MemberID []byte
	// Regex is in the key of a resolved regular expression.
	Regex []byte
	// Extra says that bytes follow the last field. Brokers ignore them.
	Extra bool
}

// Decode sets k from the key of a record. It returns [ErrUnknownType] or a
// [*FormatError]; then only Type is set, to -1 if even that is missing.
func (k *Key) Decode(data []byte) error {
	if group, topic, partition, ok := splitOffsetKey(data); ok {
		k.Type, k.Group, k.Topic, k.Partition = KeyType(data[1]), group, topic, partition
		k.MemberID, k.Regex, k.Extra = nil, nil, false
		return nil
	}
	var c wire.Cursor
	c.Reset(data)
	*k = Key{Type: KeyType(c.Int16("type"))}
	if !c.OK() {
		k.Type = -1
		return failureOf(&c, "key")
	}
	if !k.Type.known() {
		return ErrUnknownType
	}
	k.Group = c.String("group")
	switch recordTypes[k.Type].key {
	case offsetKey:
		k.Topic, k.Partition = c.String("topic"), c.Int32("partition")
	case memberKey:
		k.MemberID = c.String("memberId")
	case regexKey:
		k.Regex = c.String("regularExpression")
	case groupKey:
	}
	if !c.OK() {
		*k = Key{Type: k.Type}
	}
	k.Extra = c.Remaining() > 0
	return failureOf(&c, "key")
}

// minOffsetKeySize is that of a type, two lengths and a partition.
const minOffsetKeySize = 10

// splitOffsetKey is the short cut for a well-formed offset key, which nearly
// every key on a real disk is.
func splitOffsetKey(data []byte) (group, topic []byte, partition int32, ok bool) {
	if len(data) < minOffsetKeySize || data[0] != 0 || data[1] > 1 {
		return nil, nil, 0, false
	}
	groupEnd, topicEnd := 4+int(int16(binary.BigEndian.Uint16(data[2:]))), len(data)-4
	if groupEnd < 4 || groupEnd+2 > topicEnd || int(int16(binary.BigEndian.Uint16(data[groupEnd:]))) != topicEnd-groupEnd-2 {
		return nil, nil, 0, false
	}
	return data[4:groupEnd], data[groupEnd+2 : topicEnd], int32(binary.BigEndian.Uint32(data[topicEnd:])), true
}
