package dumplog

import (
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf8"
)

// appendInt is strconv.AppendInt at less cost. A line is mostly numbers.
func appendInt(b []byte, n int64) []byte {
	const eightDigits = 100_000_000
	switch u := uint64(n); {
	case u < 10:
		return append(b, '0'+byte(u))
	case u < 100:
		return append(b, '0'+byte(u/10), '0'+byte(u%10))
	case n == -1:
		return append(b, '-', '1')
	case u < eightDigits:
		return appendLeading(b, u)
	case u < eightDigits*eightDigits:
		return binary.LittleEndian.AppendUint64(appendLeading(b, u/eightDigits), digits(u%eightDigits)|asciiZeros)
	}
	return strconv.AppendInt(b, n, 10)
}

const asciiZeros = 0x3030303030303030

// appendLeading appends a positive number of at most eight digits.
func appendLeading(b []byte, u uint64) []byte {
	word := digits(u)
	zeros := bits.TrailingZeros64(word) / 8
	return binary.LittleEndian.AppendUint64(b, (word|asciiZeros)>>(8*zeros))[:len(b)+8-zeros]
}

// digits spreads eight decimal digits over eight bytes, the first digit lowest.
func digits(u uint64) uint64 {
	return uint64(fourDigits[uint32(u)/10_000]) | uint64(fourDigits[uint32(u)%10_000])<<32
}

var fourDigits = func() (table [10_000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, "true"...)
	}
	return append(b, "false"...)
}

func appendOptional(b []byte, n int64, present bool) []byte {
	if !present {
		return append(b, "OptionalLong.empty"...)
	}
	return append(appendInt(append(b, "OptionalLong["...), n), ']')
}

func appendUUID(b, id []byte) []byte {
	return append(base64.RawURLEncoding.AppendEncode(append(b, '"'), id), '"')
}

// separate puts a comma before any member of a JSON object or array but the first.
func separate(b []byte) []byte {
	if last := b[len(b)-1]; last != '{' && last != '[' {
		return append(b, ',')
	}
	return b
}

// appendText appends bytes as they come out of a Java string.
func appendText(b, text []byte) []byte {
	if utf8.Valid(text) {
		return append(b, text...)
	}
	for len(text) > 0 {
		n := 1
		if text[0] < utf8.RuneSelf {
			b = append(b, text[0])
		} else {
			b, n = appendRune(b, text)
		}
		text = text[n:]
	}
	return b
}

// appendRune appends the character beyond ASCII that starts text, and returns its
// size. Java gives one U+FFFD for the whole of a cut-short sequence or an encoded
// surrogate, where Go gives one for each byte.
func appendRune(b, text []byte) ([]byte, int) {
	if _, n := utf8.DecodeRune(text); n > 1 {
		return append(b, text[:n]...), n
	}
	low, high, most := byte(0x80), byte(0xBF), 3
	switch lead := text[0]; {
	case lead < 0xE0 || lead > 0xF4:
		most = 1
	case lead == 0xE0:
		low = 0xA0
	case lead == 0xF0:
		low = 0x90
	case lead == 0xF4:
		high = 0x8F
	}
	n := 1
	for ; n < min(most, len(text)) && low <= text[n] && text[n] <= high; n++ {
		low, high = 0x80, 0xBF
	}
	return append(b, "\uFFFD"...), n
}

// plain marks the bytes that stand for themselves in a JSON string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// allPlain tests eight bytes at once: each term sets the top bit of a byte that
// is beyond ASCII, a control, a quote or a backslash.
func allPlain(word uint64) bool {
	const ones = 0x0101010101010101
	return (word|(word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&(ones*0x80) == 0
}

// appendString appends a JSON string, escaped as Jackson does.
func appendString(b, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	b = append(b, '"')
	for {
		n := 0
		for n+8 <= len(text) && allPlain(binary.LittleEndian.Uint64(text[n:])) {
			n += 8
		}
		for n < len(text) && plain[text[n]] {
			n++
		}
		if b, text = append(b, text[:n]...), text[n:]; len(text) == 0 {
			return append(b, '"')
		}
		switch c := text[0]; {
		case c >= utf8.RuneSelf:
			b, n = appendRune(b, text)
		case c >= ' ':
			b, n = append(b, '\\', c), 1
		case c >= '\b' && c <= '\r' && c != '\v':
			b, n = append(b, '\\', "btn fr"[c-'\b']), 1
		default:
			b, n = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), 1
		}
		text = text[n:]
	}
}
