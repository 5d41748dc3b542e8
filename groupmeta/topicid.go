package groupmeta

import "encoding/base64"

// TopicID is the id that a cluster gave a topic. All zeros means unknown.
type TopicID [16]byte

// IsZero reports whether the id is unknown.
func (id TopicID) IsZero() bool { return id == TopicID{} }

// String returns the 22 characters that Kafka shows.
func (id TopicID) String() string { return base64.RawURLEncoding.EncodeToString(id[:]) }
