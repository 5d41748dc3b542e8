// Command offsetdig reads Kafka's __consumer_offsets straight off disk.
package main

import (
	"os"
	"runtime/debug"
	"time"
	_ "time/tzdata" // --tz must work where the system has no zones.

	"github.com/offsetdig/offsetdig/internal/cli"
)

// gcPercent is low because the heap is nearly all live keys. With a million of
// them, the default would let garbage add a third to the memory.
const gcPercent = 20

func main() {
	// Not at once: while the heap is tiny, that many collections slow a short answer by a fifth.
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(gcPercent) })
	os.Exit(cli.Run(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
