package recordbatch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var (
	errOverLimit = errors.New("over the limit")
	errBadFrame  = errors.New("its framing is broken")
)

// inflater decompresses into one reused buffer that never passes a limit.
type inflater struct {
	out    []byte
	limit  int
	source bytes.Reader
	gzip   *gzip.Reader
	zstd   *zstd.Decoder
}

// inflate's result is valid until its next call.
func (f *inflater) inflate(codec Codec, in []byte, limit int) ([]byte, *DamageError) {
	f.out, f.limit = f.out[:0], limit
	var err error
	switch codec {
	case Gzip:
		err = f.inflateGzip(in)
	case Snappy:
		err = f.inflateSnappy(in)
	case LZ4:
		err = f.inflateLZ4(in)
	case Zstd:
		err = f.inflateZstd(in)
	default:
		return nil, damaged(BadRecords, "attributes", codec.String()+" is unknown")
	}
	switch {
	case errors.Is(err, errOverLimit) || len(f.out) > limit:
		return nil, damaged(TooLarge, "records", fmt.Sprintf("they inflate to more than the limit of %d bytes", limit))
	case err != nil:
		return nil, damaged(BadRecords, "records", fmt.Sprintf("the %s stream does not inflate: %v", codec, err))
	}
	return f.out, nil
}

// room returns the free end of the buffer, grown to at least n bytes. It stops
// a byte past the limit, which is enough to see that the limit was passed.
func (f *inflater) room(n int) []byte {
	if cap(f.out)-len(f.out) < n && cap(f.out) <= f.limit {
		size := max(2*cap(f.out), len(f.out)+n, 16<<10)
		// A large buffer takes memory only where it is written, but each one outgrown takes all of its own.
		if cap(f.out) >= uncheckedRead {
			size = max(size, min(cap(f.out), f.limit/32+1)*32)
		}
		if size >= f.limit {
			size = f.limit + 1
		}
		f.out = append(make([]byte, 0, size), f.out...)
	}
	return f.out[len(f.out):cap(f.out)]
}

func (f *inflater) advance(n int) { f.out = f.out[:len(f.out)+n] }

func (f *inflater) inflateGzip(in []byte) error {
	if f.gzip == nil {
		f.gzip = new(gzip.Reader)
	}
	f.source.Reset(in)
	if err := f.gzip.Reset(&f.source); err != nil {
		return err
	}
	for len(f.out) <= f.limit {
		n, err := f.gzip.Read(f.room(1))
		f.advance(n)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return errOverLimit
}

func (f *inflater) inflateZstd(in []byte) (err error) {
	if f.zstd == nil {
		f.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return err
		}
	}
	most, err := zstdBound(in)
	if err != nil {
		return err
	}
	// Kafka's frames do not state their size, so try ever larger buffers. The
	// decoder's errors do not tell a buffer too small from bad data; the bound does.
	for need := 1; ; need = cap(f.out) + 1 {
		room := f.room(need)
		out, err := f.zstd.DecodeAll(in, room[:0])
		if err == nil {
			f.out = out
			return nil
		}
		if int64(len(room)) >= most {
			return err
		}
		if len(room) > f.limit {
			return errOverLimit
		}
	}
}

// zstdBound returns the most that a stream can inflate to, by the headers of its blocks.
func zstdBound(in []byte) (most int64, err error) {
	const repeatedByte, compressed, fullBlock = 1, 2, 128 << 10
	for len(in) > 0 {
		var frame zstd.Header
		if in, err = frame.DecodeAndStrip(in); err != nil {
			return 0, err
		}
		skip := int64(frame.SkippableSize)
		for last := frame.Skippable; !last; {
			if int64(len(in)) < skip+3 {
				return 0, errBadFrame
			}
			word := int64(in[skip]) | int64(in[skip+1])<<8 | int64(in[skip+2])<<16
			stored, inflated := word>>3, word>>3
			switch word >> 1 & 3 {
			case repeatedByte:
				stored = 1
			case compressed:
				inflated = fullBlock
			}
			last, skip, most = word&1 != 0, skip+3+stored, most+inflated
		}
		if frame.HasCheckSum {
			skip += 4
		}
		in = in[min(skip, int64(len(in))):]
	}
	return most, nil
}

// inflateSnappy takes xerial's framing, which Java writes, or one raw block.
func (f *inflater) inflateSnappy(in []byte) error {
	const xerialMagic, xerialHeaderSize = "\x82SNAPPY\x00", 16
	if len(in) < xerialHeaderSize || string(in[:len(xerialMagic)]) != xerialMagic {
		return f.snappyBlock(in)
	}
	for in = in[xerialHeaderSize:]; len(in) > 0; {
		if len(in) < 4 || int64(binary.BigEndian.Uint32(in)) > int64(len(in)-4) {
			return errBadFrame
		}
		end := 4 + int(binary.BigEndian.Uint32(in))
		if err := f.snappyBlock(in[4:end]); err != nil {
			return err
		}
		in = in[end:]
	}
	return nil
}

func (f *inflater) snappyBlock(block []byte) error {
	const bestRatio = 22 // Three bytes copy at most 64.
	size, err := snappy.DecodedLen(block)
	switch {
	case err != nil || size/bestRatio > len(block):
		return snappy.ErrCorrupt
	case size > f.limit-len(f.out):
		return errOverLimit
	}
	out, err := snappy.Decode(f.room(size), block)
	f.advance(len(out))
	return err
}

// inflateLZ4 reads the frame by hand and ignores its checksums: the batch's CRC
// covers the same bytes, and the header checksum is wrong under magic 0.
func (f *inflater) inflateLZ4(in []byte) error {
	const (
		frameMagic      = 0x184D2204
		blockChecksums  = 0x10
		contentSize     = 0x08
		storedBlockFlag = 1 << 31
		bestRatio       = 255
	)
	if len(in) < 7 || binary.LittleEndian.Uint32(in) != frameMagic {
		return errBadFrame
	}
	flags, maxBlock := in[4], 1<<(8+2*(in[5]>>4&7))
	pos := 7
	if flags&contentSize != 0 {
		pos += 8
	}
	for pos+4 <= len(in) && len(f.out) <= f.limit {
		word := binary.LittleEndian.Uint32(in[pos:])
		size := int(word &^ storedBlockFlag)
		if pos += 4; size == 0 {
			return nil
		} else if size > len(in)-pos {
			return errBadFrame
		}
		block := in[pos : pos+size]
		if pos += size; flags&blockChecksums != 0 {
			pos += 4
		}
		if word&storedBlockFlag != 0 {
			f.advance(copy(f.room(size), block))
			continue
		}
		most := min(maxBlock, bestRatio*size)
		room := f.room(most)
		n, err := lz4.UncompressBlock(block, room)
		if err != nil && len(room) < most {
			return errOverLimit
		} else if err != nil {
			return err
		}
		f.advance(n)
	}
	return errBadFrame
}
