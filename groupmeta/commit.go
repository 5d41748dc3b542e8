package groupmeta

import "encoding/binary"

// Commit is the value of an offset commit.
type Commit struct {
	// Offset is the next one to consume.
	Offset int64
	// LeaderEpoch is that of the last record consumed, or -1.
	LeaderEpoch int32
	// Metadata is the client's text. It borrows the value's bytes.
	Metadata []byte
	// CommitTimestamp is in milliseconds since the Unix epoch.
	CommitTimestamp int64
	// ExpireTimestamp is when the offset is due to expire, or -1 if the group
	// and the broker's retention decide that.
	ExpireTimestamp int64
	// TopicID is stored with some commits from Kafka 4.2 on.
	TopicID TopicID
}

// decodeUsual is the short cut for a value exactly as brokers write it, which is
// nearly every byte of a real disk. The generated decoder takes all others.
func (c *Commit) decodeUsual(data []byte) bool {
	const shortest = 2 + 8 + 2 + 8
	if len(data) < shortest || data[0] != 0 || data[1] > 4 {
		return false
	}
	version, rest := data[1], data[10:]
	c.Offset, c.LeaderEpoch = int64(binary.BigEndian.Uint64(data[2:])), -1
	if version >= 3 {
		c.LeaderEpoch, rest = int32(binary.BigEndian.Uint32(rest)), rest[4:]
	}
	var size int
	if version < 4 {
		size, rest = int(int16(binary.BigEndian.Uint16(rest))), rest[2:]
	} else {
		size, rest = int(int8(rest[0]))-1, rest[1:]
	}
	if size < 0 || size+8 > len(rest) {
		return false
	}
	c.Metadata = rest[:size:size]
	c.CommitTimestamp, rest = int64(binary.BigEndian.Uint64(rest[size:])), rest[size+8:]
	c.ExpireTimestamp, c.TopicID = -1, TopicID{}
	switch {
	case version == 1 && len(rest) == 8:
		c.ExpireTimestamp = int64(binary.BigEndian.Uint64(rest))
		return true
	case version == 4 && len(rest) == 3+len(c.TopicID) && string(rest[:3]) == "\x01\x00\x10": // One tag: 0, of 16 bytes.
		c.TopicID = TopicID(rest[3:])
		return true
	case version == 4:
		return len(rest) == 1 && rest[0] == 0
	}
	return version != 1 && len(rest) == 0
}

func (s *offsetCommit) export() Commit {
	return Commit{
		Offset: s.offset, LeaderEpoch: s.leaderEpoch, Metadata: s.metadata,
		CommitTimestamp: s.commitTimestamp, ExpireTimestamp: s.expireTimestamp, TopicID: s.topicID,
	}
}
