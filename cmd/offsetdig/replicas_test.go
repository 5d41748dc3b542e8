package main

import (
	"testing"

	"github.com/offsetdig/offsetdig/internal/logtest"
)

// rising commits 1, 2, 3 and so on to partition 0, a batch each, and leaves out
// those that compaction has removed.
func rising(last int64, removed ...int64) *logtest.Log {
	l := logtest.NewLog()
	for offset := int64(1); offset <= last; offset++ {
		if len(removed) > 0 && removed[0] == offset {
			l.Skip(1)
			l.Time, removed = l.Time+l.Step, removed[1:]
		} else {
			l.Commit(commit(0, offset))
		}
	}
	return l
}

func TestThePresentComesFromTheMostAdvancedCopy(t *testing.T) {
	offsetsOf(t, disk(t, rising(2)), disk(t, rising(4))).exits(0, "behind").has("offset", "4")

	// A longer log of an older epoch ends in commits that were never acknowledged.
	elected := rising(2)
	elected.LeaderEpoch = 1
	elected.Commit(commit(0, 30))
	offsetsOf(t, disk(t, rising(5)), disk(t, elected)).exits(0).has("offset", "30")
}

func TestADamagedCopyGivesWayToItsEqual(t *testing.T) {
	l, at := fiveCommits()
	bad := spoiled(t, l, func(b []byte) []byte { return logtest.Cut(b, at[2]+70, at[2]+71) })
	offsetsOf(t, bad, disk(t, l)).exits(0, "another copy").has("offset", "0", "10", "20", "30", "40")
}

func TestThePastComesFromTheLeastCompactedCopy(t *testing.T) {
	stale, compacted := disk(t, rising(3)), disk(t, rising(6, 1, 2))
	run(t, "history", "-o", "json", compacted).exits(1, "compaction").has("offset", "3", "4", "5", "6")
	run(t, "history", "-o", "json", stale, compacted).exits(0).has("offset", "1", "2", "3", "4", "5", "6")
	offsetsOf(t, "--at", at(1), stale, compacted).exits(0).has("offset", "2")
	run(t, "dump", "-o", "json", "--until", at(2), stale, compacted).exits(0).has("offset", "1", "2", "3", "3")
}

func TestAStaleCopyRevivesNoDeletedOffset(t *testing.T) {
	stale := logtest.NewLog()
	stale.Commit(commit(1, 77))
	// In the other copy, that commit and then its tombstone have been compacted away.
	advanced := rising(4, 1, 2)
	offsetsOf(t, "--at", "2030-01-01", disk(t, stale), disk(t, advanced)).exits(0).has("partition offset", "0 4")
}

func TestAStaleCopysUnacknowledgedTailIsNoHistory(t *testing.T) {
	elected := rising(2, 1)
	elected.LeaderEpoch = 1
	elected.Commit(commit(0, 30))
	dir := disk(t, elected)
	must(t, logtest.WriteLeaderEpochs(logtest.PartitionDir(dir, home), logtest.LeaderEpoch{}, logtest.LeaderEpoch{Epoch: 1, FirstLogOffset: 2}))
	run(t, "history", "-o", "json", disk(t, rising(4)), dir).exits(0).has("offset", "1", "2", "30")
}
