package groupmeta

import (
	"cmp"
	"iter"
	"slices"
)

// pendingCommit is a commit in an open transaction.
type pendingCommit struct {
	slot int32 // -1 once a tombstone has removed it.
	storedCommit
}

type transaction struct{ commits []pendingCommit }

type pendingKey struct {
	producerID int64
	slot       int64
}

// transactions holds what is pending, by producer.
type transactions struct {
	open map[int64]*transaction
	// places finds a key among its transaction's commits.
	places map[pendingKey]int
	spare  []*transaction
}

func (s *State) addPending(slot int32, entry *offsetEntry, commit storedCommit, producerID int64) {
	if s.OnChange != nil {
		s.describe(OffsetPending, slot, entry, &commit, producerID)
	}
	t := &s.transactions
	txn, key := t.of(producerID), pendingKey{producerID, int64(slot)}
	if place, again := t.places[key]; again {
		txn.commits[place].storedCommit = commit
	} else {
		t.places[key], txn.commits = len(txn.commits), append(txn.commits, pendingCommit{slot, commit})
		entry.pending++
	}
	s.notify()
}

// of returns the producer's open transaction, beginning one if need be.
func (t *transactions) of(producerID int64) *transaction {
	txn := t.open[producerID]
	if txn != nil {
		return txn
	}
	if t.open == nil {
		t.open, t.places = map[int64]*transaction{}, map[pendingKey]int{}
	}
	if n := len(t.spare); n > 0 {
		txn, t.spare = t.spare[n-1], t.spare[:n-1]
	} else {
		txn = new(transaction)
	}
	t.open[producerID] = txn
	return txn
}

// dropPending removes a key from every open transaction.
func (s *State) dropPending(slot int32, entry *offsetEntry) {
	if entry.pending == 0 {
		return
	}
	for producerID, txn := range s.transactions.open {
		key := pendingKey{producerID, int64(slot)}
		if place, ok := s.transactions.places[key]; ok {
			txn.commits[place].slot = -1
			delete(s.transactions.places, key)
		}
	}
}

// EndTransaction replays a transaction marker. On a commit, each of the
// producer's pending offsets takes effect unless a later record has already
// set that key.
func (s *State) EndTransaction(producerID int64, commit bool) {
	t := &s.transactions
	txn := t.open[producerID]
	if txn == nil {
		return
	}
	for i := range txn.commits {
		pending := &txn.commits[i]
		slot := pending.slot
		if slot < 0 {
			continue
		}
		entry := s.offsets.at(slot)
		entry.pending--
		pending.slot = -1
		delete(t.places, pendingKey{producerID, int64(slot)})
		switch {
		case !commit:
			s.abortOffset(slot, entry, &pending.storedCommit, producerID)
		case !entry.committed || entry.sequence < pending.sequence:
			s.commitOffset(slot, entry, pending.storedCommit, producerID)
		}
	}
	delete(t.open, producerID)
	txn.commits = txn.commits[:0]
	t.spare = append(t.spare, txn)
}

func (s *State) abortOffset(slot int32, entry *offsetEntry, commit *storedCommit, producerID int64) {
	if s.OnChange != nil {
		s.describe(OffsetAborted, slot, entry, commit, producerID)
	}
	if !entry.committed && entry.pending == 0 {
		s.offsets.release(slot)
	}
	s.notify()
}

// Pending yields the offsets of open transactions, each with its producer's id,
// by group, topic and partition and then in log order. A broker serves none of
// them, and makes consumers that ask for stable offsets wait.
func (s *State) Pending() iter.Seq2[int64, Offset] {
	return func(yield func(int64, Offset) bool) {
		type item struct {
			producerID int64
			*pendingCommit
		}
		var items []item
		for producerID, txn := range s.transactions.open {
			for i := range txn.commits {
				if txn.commits[i].slot >= 0 {
					items = append(items, item{producerID, &txn.commits[i]})
				}
			}
		}
		slices.SortFunc(items, func(a, b item) int {
			return cmp.Or(compareKeys(s.offsets.at(a.slot).key, s.offsets.at(b.slot).key), cmp.Compare(a.sequence, b.sequence))
		})
		var offset Offset
		for _, it := range items {
			if s.offsets.export(&offset, s.offsets.at(it.slot), &it.storedCommit); !yield(it.producerID, offset) {
				return
			}
		}
	}
}
