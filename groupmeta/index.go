package groupmeta

// slotIndex finds a slot by the hash of its key. It replaces a map from key to
// slot because it is a third of the size: a lookup misses the cache once less,
// and growing it touches no key.
type slotIndex struct {
	// cells is open-addressed, with a length that is a power of two.
	cells []cell
	count int
}

type cell struct {
	hash uint32
	// place is the slot plus one, so that zero is an empty cell.
	place int32
}

// add enters a slot that is not there yet.
func (x *slotIndex) add(hash uint32, slot int32) {
	if x.count++; 8*x.count > 5*len(x.cells) {
		old := x.cells
		x.cells = make([]cell, max(2*len(old), 16))
		for _, c := range old {
			if c.place != 0 {
				x.put(c)
			}
		}
	}
	x.put(cell{hash, slot + 1})
}

func (x *slotIndex) put(c cell) {
	i := x.home(c.hash)
	for x.cells[i].place != 0 {
		i = x.after(i)
	}
	x.cells[i] = c
}

func (x *slotIndex) home(hash uint32) uint32 { return hash & uint32(len(x.cells)-1) }
func (x *slotIndex) after(i uint32) uint32   { return (i + 1) & uint32(len(x.cells)-1) }

// remove takes out a slot that is there. The cells after it are entered again,
// so that no search ends early at the hole.
func (x *slotIndex) remove(hash uint32, slot int32) {
	i := x.home(hash)
	for x.cells[i].place != slot+1 {
		i = x.after(i)
	}
	x.cells[i] = cell{}
	x.count--
	for i = x.after(i); x.cells[i].place != 0; i = x.after(i) {
		moved := x.cells[i]
		x.cells[i] = cell{}
		x.put(moved)
	}
}
