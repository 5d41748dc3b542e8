package render

import (
	"encoding/base64"
	"io"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/offsetdig/offsetdig/internal/optional"
)

// Encoder appends rows as JSON objects or CSV lines.
//
// A row type has one function that gives every field to the Encoder, in order
// and whether present or not. That is the only list of its fields, so JSON, CSV
// and the CSV header cannot drift apart.
type Encoder struct {
	Buffer []byte
	// Invalid is set when a string of the row was not UTF-8.
	Invalid bool

	format Format
	header bool
	// separator goes before the next field.
	separator byte
	next      presence
	clock     Clock
	scratch   []byte
}

type presence uint8

const (
	present presence = iota
	omitted
	null
)

// NewEncoder returns an Encoder of JSON or CSV.
func NewEncoder(format Format) *Encoder { return &Encoder{format: format} }

// Header returns the CSV header of the rows that fields writes.
func Header(fields func(*Encoder)) []byte {
	e := Encoder{format: CSV, header: true}
	e.Begin()
	fields(&e)
	e.End()
	return e.Buffer
}

// Begin starts a row.
func (e *Encoder) Begin() {
	if e.separator, e.Invalid = 0, false; e.format == JSON {
		e.separator = '{'
	}
}

// End ends a row.
func (e *Encoder) End() {
	if e.format == JSON {
		e.Buffer = append(e.Buffer, '}')
	}
	e.Buffer = append(e.Buffer, '\n')
}

// If leaves the next field out of JSON, and empty in CSV, unless it applies.
func (e *Encoder) If(applies bool) *Encoder {
	if !applies {
		e.next = omitted
	}
	return e
}

// NullUnless makes the next field null in JSON, and empty in CSV, unless it is known.
func (e *Encoder) NullUnless(known bool) *Encoder {
	if !known && e.next == present {
		e.next = null
	}
	return e
}

// field starts a field and reports whether its value is to follow.
func (e *Encoder) field(name string) bool {
	state := e.next
	e.next = present
	if e.format == JSON {
		if state == omitted {
			return false
		}
		e.Buffer = append(append(append(e.Buffer, e.separator, '"'), name...), '"', ':')
		if e.separator = ','; state == null {
			e.Buffer = append(e.Buffer, "null"...)
		}
		return state == present
	}
	if e.separator != 0 {
		e.Buffer = append(e.Buffer, ',')
	}
	if e.separator = ','; e.header {
		e.Buffer = append(e.Buffer, name...)
	}
	return state == present && !e.header
}

// Int writes a number.
func (e *Encoder) Int(name string, n int64) {
	if e.field(name) {
		e.Buffer = AppendInt(e.Buffer, n)
	}
}

// OptionalInt writes a number if there is one.
func (e *Encoder) OptionalInt(name string, n optional.Value[int64]) { e.If(n.Set).Int(name, n.Value) }

// Float writes a number with three decimals.
func (e *Encoder) Float(name string, f float64) {
	if e.field(name) {
		e.Buffer = strconv.AppendFloat(e.Buffer, f, 'f', 3, 64)
	}
}

// Flag writes true if set, and nothing otherwise.
func (e *Encoder) Flag(name string, set bool) {
	if e.If(set).field(name) {
		e.Buffer = append(e.Buffer, "true"...)
	}
}

// String writes text.
func (e *Encoder) String(name, s string) {
	if e.field(name) {
		appendString(e, s)
	}
}

// Text writes text that is held as bytes.
func (e *Encoder) Text(name string, s []byte) {
	if e.field(name) {
		appendString(e, s)
	}
}

func appendString[T text](e *Encoder, s T) {
	var valid bool
	if e.format == JSON {
		e.Buffer, valid = AppendJSON(e.Buffer, s)
	} else {
		start := len(e.Buffer)
		e.Buffer = appendCell(e.Buffer, s)
		valid = utf8.Valid(e.Buffer[start:])
	}
	e.Invalid = e.Invalid || !valid
}

// Base64 writes binary data; nil is null.
func (e *Encoder) Base64(name string, data []byte) {
	if e.NullUnless(data != nil).field(name) {
		e.scratch = base64.StdEncoding.AppendEncode(e.scratch[:0], data)
		appendString(e, e.scratch)
	}
}

// Time writes epoch milliseconds in UTC; a negative time is null.
func (e *Encoder) Time(name string, millis int64) {
	switch {
	case !e.NullUnless(millis >= 0).field(name):
	case e.format == JSON:
		e.Buffer = append(e.clock.Append(append(e.Buffer, '"'), millis), '"')
	default:
		e.Buffer = e.clock.Append(e.Buffer, millis)
	}
}

// Nested writes the JSON that appendJSON makes, which is called only if needed.
func (e *Encoder) Nested(name string, appendJSON func([]byte) []byte) {
	switch {
	case !e.field(name):
	case e.format == JSON:
		e.Buffer = appendJSON(e.Buffer)
	default:
		e.scratch = appendJSON(e.scratch[:0])
		e.Buffer = appendCell(e.Buffer, e.scratch)
	}
}

// flushSize is how much output is gathered before it is written.
const flushSize = 64 << 10

// Rows writes rows as JSON or CSV. fields must accept a zero row.
func Rows[R any](w io.Writer, format Format, rows iter.Seq[*R], fields func(*R, *Encoder)) error {
	e := NewEncoder(format)
	if format == CSV {
		e.Buffer = Header(func(e *Encoder) { fields(new(R), e) })
	}
	return Lines(w, e.Buffer, rows, func(b []byte, row *R) []byte {
		e.Buffer = b
		e.Begin()
		fields(row, e)
		e.End()
		return e.Buffer
	})
}

// Lines writes head and then what appendLine makes of each row.
func Lines[R any](w io.Writer, head []byte, rows iter.Seq[R], appendLine func([]byte, R) []byte) error {
	buffer := head
	for row := range rows {
		if buffer = appendLine(buffer, row); len(buffer) >= flushSize {
			if _, err := w.Write(buffer); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	_, err := w.Write(buffer)
	return err
}
