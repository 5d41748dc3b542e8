package partitioner_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/offsetdig/offsetdig/partitioner"
)

func TestPlacesGroupsAsKafkaDoes(t *testing.T) {
	for _, c := range []struct {
		group     string
		hash      int32
		of50, of7 int
	}{
		{"", 0, 0, 0},
		{"test", 3556498, 48, 1},
		{"connect-cluster", 1440343063, 13, 5},
		{"my-group", -1906497762, 12, 1},
		{"schema-registry", -2135014679, 29, 0},
		{"polygenelubricants", math.MinInt32, 0, 0},
		{"GydZG_", math.MinInt32, 0, 0},
		{"grüppe", -1233264812, 12, 3},
		{"消费者组", 871131088, 38, 2},
		{"😀", 1772899, 49, 2},
		{"team-🚀-prod", -1139448431, 31, 2},
		{"\xff", 0xFFFD, 33, 6},
	} {
		if got := partitioner.HashCode(c.group); got != c.hash {
			t.Errorf("HashCode(%q) = %d, want %d", c.group, got, c.hash)
		}
		for count, want := range map[int]int{partitioner.DefaultCount: c.of50, 7: c.of7, 1: 0, 0: -1, -3: -1} {
			if got := partitioner.LogPartition(c.group, count); got != want {
				t.Errorf("LogPartition(%q, %d) = %d, want %d", c.group, count, got, want)
			}
		}
	}
}

func ExampleLogPartition() {
	fmt.Printf("__consumer_offsets-%d\n", partitioner.LogPartition("my-group", partitioner.DefaultCount))
	// Output: __consumer_offsets-12
}
