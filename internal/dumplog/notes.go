package dumplog

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/offsetdig/offsetdig/partitioner"
)

// noteKind is a kind of finding that Kafka's tool keeps for the end of its run,
// when it prints them in this order.
type noteKind int

const (
	offsetMismatch noteKind = iota
	timeMismatch
	timeOutOfOrder
	offsetNotFound
	gap
)

var noteFormats = [...]struct {
	heading, line string
	// direction sorts by the first number, which is then shown once, with its last
	// partner. Zero keeps the order of the file.
	direction int
}{
	offsetMismatch: {"Mismatches in :%s\n", "  Index offset: %d, log offset: %d\n", -1},
	timeMismatch:   {"Found timestamp mismatch in :%s\n", "  Index timestamp: %d, log timestamp: %d\n", 0},
	timeOutOfOrder: {"Found out of order timestamp in :%s\n", "  Index timestamp: %d, Previously indexed timestamp: %d\n", 0},
	offsetNotFound: {"The following indexed offsets are not found in :%s\n", "Indexed offset: %d, found log offset: %d\n", 0},
	gap:            {"Non-consecutive offsets in %s\n", "  %d is followed by %d\n", 1},
}

// mostNotes bounds their memory. At this many they are printed ahead of time.
const mostNotes = 1 << 20

type pair struct{ first, second int64 }

type notes struct {
	kinds [len(noteFormats)]notesOfKind
	count int
}

// notesOfKind lists its files in the order of a Java HashMap of their paths.
type notesOfKind struct {
	paths   []string
	pairs   map[string][]pair
	buckets uint32
}

func (d *dumper) note(kind noteKind, found pair) {
	k := &d.notes.kinds[kind]
	if k.pairs == nil {
		k.pairs, k.buckets = map[string][]pair{}, 16
	}
	if len(k.paths) > int(k.buckets)*3/4 {
		k.buckets *= 2
	}
	pairs := k.pairs[d.absolute]
	if pairs == nil {
		k.paths = append(k.paths, d.absolute)
	}
	k.pairs[d.absolute] = append(pairs, found)
	if d.notes.count++; d.notes.count >= mostNotes {
		if d.flush(); d.err == nil {
			d.notes.print(d.stderr)
		}
		d.notes = notes{}
	}
}

func (n *notes) print(stderr io.Writer) {
	w := bufio.NewWriter(stderr)
	for kind, format := range noteFormats {
		k := &n.kinds[kind]
		slices.Reverse(k.paths) // Within a bucket the newest comes first.
		slices.SortStableFunc(k.paths, func(a, b string) int { return cmp.Compare(k.bucket(a), k.bucket(b)) })
		for _, path := range k.paths {
			pairs := k.pairs[path]
			if format.direction != 0 {
				slices.Reverse(pairs)
				slices.SortStableFunc(pairs, func(a, b pair) int { return format.direction * cmp.Compare(a.first, b.first) })
				pairs = slices.CompactFunc(pairs, func(a, b pair) bool { return a.first == b.first })
			}
			_, _ = fmt.Fprintf(w, format.heading, path)
			for _, p := range pairs {
				_, _ = fmt.Fprintf(w, format.line, p.first, p.second)
			}
		}
	}
	_ = w.Flush()
}

func (k *notesOfKind) bucket(path string) uint32 {
	hash := uint32(partitioner.HashCode(path))
	return (hash ^ hash>>16) % k.buckets
}
