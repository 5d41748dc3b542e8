package dumplog

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/offsetdig/offsetdig/recordbatch"
)

func messageIsValid(message []byte) bool {
	return binary.BigEndian.Uint32(message[prefixSize:]) == crc32.ChecksumIEEE(message[magicAt:])
}

func (p *printer) messageMetadata(e *entry, r *recordbatch.Record, keySize, valueSize int) {
	if r.Raw[magicAt] == 0 { // Even inside a wrapper that has a time.
		r.Timestamp = -1
	}
	b := appendBool(append(p.startRecordLine(e, r, keySize, valueSize), " isValid: "...), messageIsValid(r.Raw))
	p.out = appendInt(append(b, " crc: "...), int64(binary.BigEndian.Uint32(r.Raw[prefixSize:])))
}

// message prints an uncompressed message of magic 0 or 1. Kafka shows its sizes
// as stored, and minds only those that it has to follow.
func (p *printer) message(e *entry) error {
	key, keySize, rest, keyFits := sized(e.data[min(magicAt+2+8*int(e.Magic), len(e.data)):])
	value, valueSize, _, valueFits := sized(rest)
	if !keyFits || len(rest) < 4 || !valueFits && p.depth >= Contents {
		return errors.New("its key and value do not fit in it")
	}
	r := recordbatch.Record{Offset: e.LastOffset, Timestamp: e.MaxTimestamp, Key: key, Value: value, Raw: e.data}
	p.follow(r.Offset)
	if !p.skipMetadata {
		p.messageMetadata(e, &r, keySize, valueSize)
	}
	var err error
	if p.depth >= Contents {
		err = p.contents(&r)
	}
	p.out = append(p.out, '\n')
	return err
}

// sized splits off an int32 size and that many bytes.
func sized(b []byte) (data []byte, size int, rest []byte, fits bool) {
	if len(b) < 4 {
		return nil, 0, nil, false
	}
	switch size, b = int(int32(binary.BigEndian.Uint32(b))), b[4:]; {
	case size < 0:
		return nil, size, b, true
	case size > len(b):
		return nil, size, nil, false
	}
	return b[:size], size, b[size:], true
}
