package ordered_test

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/offsetdig/offsetdig/internal/ordered"
)

func TestMerge(t *testing.T) {
	for input, want := range map[string]string{
		"":                       "",
		"3a 1a":                  "3a 1a",
		"1a 4a||2c 3c 5c":        "1a 2c 3c 4a 5c",
		"2a 2a|1b 2b|1c 2c":      "1b 1c 2a 2a 2b 2c",
		"1a 5a 2a|3b 4b 6b|0c 9": "0c 1a 3b 4b 5a 2a 6b 9",
	} {
		var sequences []iter.Seq[string]
		for items := range strings.SplitSeq(input, "|") {
			sequences = append(sequences, strings.FieldsSeq(items))
		}
		merged := ordered.Merge(sequences, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
		if got := strings.Join(slices.Collect(merged), " "); got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func TestLeavingAMergeEndsItsSequences(t *testing.T) {
	ended := 0
	endless := func(yield func(int) bool) {
		for n := 0; yield(n); n++ {
			continue
		}
		ended++
	}
	for range ordered.Merge([]iter.Seq[int]{endless, endless}, cmp.Compare) {
		break
	}
	if ended != 2 {
		t.Errorf("%d of 2 sequences ended", ended)
	}
}
