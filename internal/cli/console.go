package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/offsetdig/offsetdig/internal/words"
)

// console is stderr, which messages share with the line of progress.
type console struct {
	isTerminal bool

	mutex    sync.Mutex
	stderr   io.Writer
	progress *progress
	// drawn says that the line of progress is on the screen.
	drawn bool
}

func newConsole(stderr io.Writer) *console {
	return &console{stderr: stderr, isTerminal: isTerminal(stderr)}
}

// isTerminal takes a reader or a writer.
func isTerminal[S any](stream S) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// say prints one line. It may quote paths and group ids, which can hold anything.
func (c *console) say(severity, message string) {
	if severity != "" {
		severity += ": "
	}
	c.write("offsetdig: " + severity + words.Printable(message) + "\n")
}

func (c *console) write(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
	_, _ = io.WriteString(c.stderr, text) // There is nowhere left to report that to.
}

// erase needs the mutex.
func (c *console) erase() {
	if c.drawn {
		c.drawn = false
		_, _ = io.WriteString(c.stderr, "\r\x1b[K") // As in write.
	}
}

// guard wraps stdout if it is a terminal. Formats that must stay exact in a file
// or a pipe, such as CSV, would otherwise pass a client's escape sequences to it.
func (c *console) guard(stdout io.Writer) io.Writer {
	if !isTerminal(stdout) {
		return stdout
	}
	return &terminalWriter{console: c, terminal: stdout}
}

type terminalWriter struct {
	console  *console
	terminal io.Writer
	buffer   []byte
}

func (t *terminalWriter) Write(p []byte) (int, error) {
	t.buffer = t.buffer[:0]
	for line := range bytes.Lines(p) {
		text, ends := bytes.CutSuffix(line, []byte("\n"))
		if t.buffer = words.AppendWithoutControls(t.buffer, text); ends {
			t.buffer = append(t.buffer, '\n')
		}
	}
	t.console.mutex.Lock()
	defer t.console.mutex.Unlock()
	t.console.erase()
	_, err := t.terminal.Write(t.buffer)
	return len(p), err
}

// isBrokenPipe reports whether an error is stdout's reader having gone away.
func isBrokenPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}
