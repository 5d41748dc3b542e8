package dump

import (
	"github.com/offsetdig/offsetdig/internal/logdir"
	"github.com/offsetdig/offsetdig/internal/render"
)

// commitJSON writes the JSON of an ordinary commit, exactly as row.fields would
// and four times as fast. Nearly every line of a dump is one.
type commitJSON struct {
	clock, expiry render.Clock
	// afterTime and afterLogOffset are the same for a whole segment.
	afterTime, afterLogOffset []byte
}

func (c *commitJSON) reset(r *row) {
	c.afterTime = append(c.afterTime[:0], `","log_partition":`...)
	if r.logPartition == logdir.UnknownPartition {
		c.afterTime = append(c.afterTime, "null"...)
	} else {
		c.afterTime = render.AppendInt(c.afterTime, int64(r.logPartition))
	}
	c.afterTime = append(c.afterTime, `,"log_offset":`...)
	c.afterLogOffset = append(render.AppendJSONString(append(c.afterLogOffset[:0], `,"file":`...), r.file), `,"position":`...)
}

// isOrdinaryCommit reports whether the row has nothing to escape, explain or leave out.
func (r *row) isOrdinaryCommit() bool {
	commit := &r.value.Commit
	return r.hasValue && r.key.Type.IsOffsetCommit() && !r.key.Extra && !r.value.Extra && !r.raw && !r.salvaged &&
		r.record.Timestamp >= 0 && commit.CommitTimestamp >= 0 &&
		render.PlainInJSON(r.key.Group) && render.PlainInJSON(r.key.Topic) && (len(commit.Metadata) == 0 || render.PlainInJSON(commit.Metadata))
}

func (c *commitJSON) append(b []byte, r *row) []byte {
	commit := &r.value.Commit
	b = append(b, `{"time":"`...)
	timeAt := len(b)
	b = c.clock.Append(b, r.record.Timestamp)
	time := b[timeAt:]
	b = render.AppendInt(append(b, c.afterTime...), r.record.Offset)
	b = render.AppendInt(append(b, c.afterLogOffset...), r.batch.Position)
	b = append(append(b, `,"kind":"offset_commit","key_type":`...), '0'+byte(r.key.Type))
	b = append(append(b, `,"value_version":`...), '0'+byte(r.value.Version))
	b = append(append(b, `,"group":"`...), r.key.Group...)
	b = append(append(b, `","topic":"`...), r.key.Topic...)
	b = render.AppendInt(append(b, `","partition":`...), int64(r.key.Partition))
	b = render.AppendInt(append(b, `,"offset":`...), commit.Offset)
	b = render.AppendInt(append(b, `,"leader_epoch":`...), int64(commit.LeaderEpoch))
	b = append(append(b, `,"metadata":"`...), commit.Metadata...)
	if b = append(b, `","commit_time":"`...); commit.CommitTimestamp == r.record.Timestamp {
		b = append(b, time...)
	} else {
		b = c.clock.Append(b, commit.CommitTimestamp)
	}
	if commit.ExpireTimestamp >= 0 {
		b = c.expiry.Append(append(b, `","expire_time":"`...), commit.ExpireTimestamp)
	}
	if !commit.TopicID.IsZero() {
		b = append(append(b, `","topic_id":"`...), r.commitTopicID()...)
	}
	if !r.transactional() {
		return append(b, "\"}\n"...)
	}
	b = render.AppendInt(append(b, `","transactional":true,"producer_id":`...), r.batch.ProducerID)
	return append(render.AppendInt(append(b, `,"producer_epoch":`...), int64(r.batch.ProducerEpoch)), "}\n"...)
}
