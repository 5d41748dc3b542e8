package cli

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/offsetdig/offsetdig/internal/words"
)

const (
	progressDelay    = time.Second
	progressInterval = 250 * time.Millisecond
)

// progress counts bytes for the line shown during long work.
type progress struct {
	total, done atomic.Int64
	stop        chan struct{}
}

func (p *progress) Expect(bytes int64)  { p.total.Add(bytes) }
func (p *progress) Advance(bytes int64) { p.done.Add(bytes) }

// line says how far the work is after some time, or nothing once all is read.
func (p *progress) line(elapsed time.Duration) string {
	done, total := p.done.Load(), p.total.Load()
	if done >= total || done <= 0 {
		return ""
	}
	rate := float64(done) / elapsed.Seconds()
	return fmt.Sprintf("%s of %s, %s/s, %s left", words.Bytes(done), words.Bytes(total), words.Bytes(int64(rate)),
		words.Duration(1000*(1+int64(float64(total-done)/rate))))
}

func (c *console) startProgress() *progress {
	if c.progress == nil {
		c.progress = &progress{stop: make(chan struct{})}
		go c.showProgress(c.progress)
	}
	return c.progress
}

func (c *console) showProgress(p *progress) {
	began := time.Now()
	for wait := progressDelay; ; wait = progressInterval {
		select {
		case <-p.stop:
			return
		case <-time.After(wait):
		}
		c.mutex.Lock()
		c.erase()
		if line := p.line(time.Since(began)); line != "" {
			_, _ = fmt.Fprint(c.stderr, "offsetdig: ", line) // As in write.
			c.drawn = true
		}
		c.mutex.Unlock()
	}
}

func (c *console) stopProgress() {
	if c.progress != nil {
		c.progress.stop <- struct{}{}
		c.progress = nil
		c.write("")
	}
}
