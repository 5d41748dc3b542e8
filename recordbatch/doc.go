// Package recordbatch reads the segment files of a Kafka log, of any topic and
// any release from 0.8 on.
//
// A segment is a run of batches with nothing before or between them. Every
// format starts alike, so one file can mix them:
//
//	byte   0        8        12      16       17
//	magic 2  offset | length | epoch | magic | CRC-32C | header | records
//	magic 1  offset | length | CRC   | magic | attributes | time | key | value
//	magic 0  offset | length | CRC   | magic | attributes | key | value
//
// A message of magic 0 or 1 is presented as a batch: of one record or, if it is
// a compressed wrapper, of the messages inside it.
//
// A [Reader] walks a whole segment. It reports damage as a [*DamageError] and
// then goes on from the next sound batch. A [Parser] decodes one batch from a
// byte slice, for callers that do their own reading.
//
// A client's value may itself hold batches. A Reader tells them from the log's own
// by their offsets and by what surrounds them, which can fail where damage has
// taken those too. The damage is reported either way.
//
// Batches and records borrow the memory of the Reader or Parser that made them
// and are valid until its next call. Copy what you keep. Neither type is safe for
// concurrent use, and neither starts a goroutine.
//
// Any input is safe to read: time grows linearly with its size, and memory with
// its largest batch, which is at most [DefaultMaxBatchBytes] unless raised.
package recordbatch
