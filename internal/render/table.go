package render

import (
	"io"
	"iter"
	"time"
	"unicode/utf8"

	"github.com/offsetdig/offsetdig/internal/optional"
)

// maxColumnWidth keeps one huge cell from pushing every row apart.
const maxColumnWidth = 72

// Cells receives the cells of one row of a table, from left to right.
type Cells struct {
	buffer []byte
	// widths is filled in the first pass, and used in the second.
	widths    []int
	measuring bool
	column    int
	// padding is owed to the cell before, and paid only if another follows.
	start, padding int
	clock          Clock
}

// Table writes aligned columns, or nothing if there is no row. It goes through
// rows twice rather than hold them all.
func Table[R any](w io.Writer, zone *time.Location, titles []string, rows iter.Seq[R], cells func(R, *Cells)) error {
	c := Cells{widths: make([]int, len(titles)), measuring: true, clock: Clock{Zone: zone}}
	line := func(b []byte, fill func()) []byte {
		c.buffer, c.column, c.padding = b, 0, 0
		fill()
		return append(c.buffer, '\n')
	}
	head := func() {
		for _, title := range titles {
			c.Plain(title)
		}
	}
	scratch, empty := line(nil, head), true
	for row := range rows {
		scratch, empty = line(scratch[:0], func() { cells(row, &c) }), false
	}
	if c.measuring = false; empty {
		return nil
	}
	return Lines(w, line(nil, head), rows, func(b []byte, row R) []byte { return line(b, func() { cells(row, &c) }) })
}

func (c *Cells) begin() []byte {
	const spaces = "                                                                          "
	if !c.measuring {
		c.buffer = append(c.buffer, spaces[:c.padding]...)
	}
	c.start = len(c.buffer)
	return c.buffer
}

func (c *Cells) end(b []byte) {
	const gap = 2
	if len(b) == c.start {
		b = append(b, '-')
	}
	width := min(utf8.RuneCount(b[c.start:]), maxColumnWidth)
	c.widths[c.column] = max(c.widths[c.column], width)
	c.buffer, c.padding = b, c.widths[c.column]-width+gap
	c.column++
}

// Text adds a cell of text from the logs.
func (c *Cells) Text(s string) { c.end(AppendText(c.begin(), s)) }

// TextOrDash adds a cell of text from the logs, in which empty means absent.
func (c *Cells) TextOrDash(s string) {
	if s == "" {
		c.Plain("")
	} else {
		c.Text(s)
	}
}

// Plain adds a cell of our own words, or - if there are none.
func (c *Cells) Plain(s string) { c.end(append(c.begin(), s...)) }

// Append adds the cell that appendCell makes, or - if it makes nothing.
func (c *Cells) Append(appendCell func([]byte) []byte) { c.end(appendCell(c.begin())) }

// Int adds a number.
func (c *Cells) Int(n int64) { c.end(AppendInt(c.begin(), n)) }

// OptionalInt adds a number, or - if there is none.
func (c *Cells) OptionalInt(n optional.Value[int64]) {
	if n.Set {
		c.Int(n.Value)
	} else {
		c.Plain("")
	}
}

// Time adds a time in the table's zone, or - for a negative one.
func (c *Cells) Time(millis int64) { c.end(c.clock.AppendOrDash(c.begin(), millis)) }

// Clock returns the clock of the table's zone.
func (c *Cells) Clock() *Clock { return &c.clock }
