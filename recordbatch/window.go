package recordbatch

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
)

// Reads start small, for callers that want one batch, and double from there.
const (
	firstRead = 8 << 10
	fullRead  = 256 << 10
)

// window buffers a stretch of a segment. After a read error it remembers the
// error and shows the segment as empty, so that searches end by themselves.
type window struct {
	source io.ReaderAt
	size   int64
	err    error

	buffer []byte
	start  int64
	// piece serves looks ahead that must not move the buffer.
	piece []byte
}

func (w *window) reset(source io.ReaderAt, size int64) {
	*w = window{source: source, size: size, buffer: w.buffer[:0], piece: w.piece}
}

// buffered returns n bytes at a position if the buffer holds them.
func (w *window) buffered(at int64, n int) ([]byte, bool) {
	if at < w.start || at+int64(n) > w.start+int64(len(w.buffer)) {
		return nil, false
	}
	return w.buffer[at-w.start:][:n], true
}

func (w *window) clip(at int64, n int) int { return int(max(0, min(int64(n), w.size-at))) }

// view returns the n bytes at a position, or as many as there are.
// They are valid until the next view.
func (w *window) view(at int64, n int) []byte {
	n = w.clip(at, n)
	if data, ok := w.buffered(at, n); ok {
		return data
	}
	ahead := min(max(2*len(w.buffer), firstRead), fullRead)
	want := w.clip(at, n+ahead)
	if cap(w.buffer) < want {
		w.buffer = make([]byte, want, want+want/8)
	}
	w.buffer, w.start = w.read(w.buffer[:want], at, n), at
	return w.buffer[:min(n, len(w.buffer))]
}

// peek is view for at most fullRead bytes, without disturbing the last view.
func (w *window) peek(at int64, n int) []byte {
	n = w.clip(at, n)
	if data, ok := w.buffered(at, n); ok {
		return data
	}
	if cap(w.piece) < n {
		w.piece = make([]byte, n)
	}
	return w.read(w.piece[:n], at, n)
}

// glance peeks at a header that the caller can do without, so it is never an error.
func (w *window) glance(at int64) []byte {
	size, err := w.size, w.err
	head := w.peek(at, headerSize)
	w.size, w.err = size, err
	return head
}

// read fills what it can. Only a failure within the first need bytes is an
// error yet, so that reading ahead loses nothing that lies before a bad sector.
func (w *window) read(into []byte, at int64, need int) []byte {
	if w.err != nil || len(into) == 0 {
		return into[:0]
	}
	n, err := w.source.ReadAt(into, at)
	if n < need {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		w.err, w.size = err, 0
		return into[:0]
	}
	return into[:n]
}

// zeroFrom reports whether only zeros lie between a position and the end.
func (w *window) zeroFrom(at int64) bool {
	for n := headerSize; at < w.size; n = min(2*n, fullRead) {
		piece := w.peek(at, n)
		if bytes.Count(piece, []byte{0}) != len(piece) {
			return false
		}
		at += int64(n)
	}
	return true
}

// checksumMatches verifies a batch without buffering all of it.
func (w *window) checksumMatches(at, size int64) bool {
	head := w.peek(at, headerSize)
	if !hasHeader(head) {
		return false
	}
	stored, from, table := checksumOf(head)
	var computed uint32
	for done := int64(from); done < size; done += fullRead {
		computed = crc32.Update(computed, table, w.peek(at+done, int(min(size-done, fullRead))))
	}
	return computed == stored
}
