package render

import (
	"time"
)

// Clock formats times as RFC 3339 with milliseconds. The zero value is in UTC.
type Clock struct {
	Zone *time.Location

	// The text of the last second is kept: it is most of the work, and records
	// come many to a second.
	second         int64
	prefix, suffix []byte
}

// Append appends a time in epoch milliseconds, which must not be negative.
func (c *Clock) Append(b []byte, millis int64) []byte {
	second, fraction := millis/1000, millis%1000
	if second != c.second || c.prefix == nil {
		t := time.Unix(second, 0).UTC()
		if c.Zone != nil {
			t = t.In(c.Zone)
		}
		c.second, c.prefix = second, t.AppendFormat(c.prefix[:0], time.RFC3339)
		zone := len(c.prefix) - len("+00:00")
		if c.prefix[len(c.prefix)-1] == 'Z' {
			zone = len(c.prefix) - 1
		}
		c.prefix, c.suffix = c.prefix[:zone], c.prefix[zone:]
	}
	b = append(append(b, c.prefix...), '.', byte('0'+fraction/100), byte('0'+fraction/10%10), byte('0'+fraction%10))
	return append(b, c.suffix...)
}

// AppendOrDash appends a time, or - for a negative one, which stands for none.
func (c *Clock) AppendOrDash(b []byte, millis int64) []byte {
	if millis < 0 {
		return append(b, '-')
	}
	return c.Append(b, millis)
}

// Format returns a time, or - for none.
func (c *Clock) Format(millis int64) string { return string(c.AppendOrDash(nil, millis)) }
