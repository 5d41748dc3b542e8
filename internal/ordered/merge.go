package ordered

import (
	"iter"
	"slices"
)

// Merge interleaves sequences, always taking the least of their next items, and
// of equals that of the earlier sequence. No sequence is reordered. An item need
// be valid only until its sequence is asked for the next.
func Merge[T any](sequences []iter.Seq[T], compare func(a, b T) int) iter.Seq[T] {
	if len(sequences) == 1 {
		return sequences[0]
	}
	type head struct {
		item  T
		index int
		next  func() (T, bool)
	}
	order := func(a, b *head) int {
		if c := compare(a.item, b.item); c != 0 {
			return c
		}
		return a.index - b.index
	}
	return func(yield func(T) bool) {
		var heads []*head
		for i, sequence := range sequences {
			next, stop := iter.Pull(sequence)
			defer stop()
			if item, ok := next(); ok {
				heads = append(heads, &head{item, i, next})
			}
		}
		slices.SortFunc(heads, order)
		for len(heads) > 0 && yield(heads[0].item) {
			var ok bool
			h := heads[0]
			if h.item, ok = h.next(); !ok {
				heads = heads[1:]
			} else if len(heads) > 1 && order(h, heads[1]) > 0 {
				place, _ := slices.BinarySearchFunc(heads[1:], h, order)
				copy(heads, heads[1:place+1])
				heads[place] = h
			}
		}
	}
}
