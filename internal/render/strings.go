// Package render writes rows as text, JSON and CSV.
//
// Group ids and metadata come from clients and can hold anything, so every
// string goes through here and comes out inert. Functions append to a buffer
// and do not allocate, since formatting is most of the cost of a dump.
package render

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Format is a form of output.
type Format string

// The formats. The last two exist for some commands only.
const (
	Text      Format = "text"
	JSON      Format = "json"
	CSV       Format = "csv"
	ResetCSV  Format = "reset-csv"
	Formatter Format = "formatter"
)

// text is a string in either of Go's forms.
type text interface{ ~string | ~[]byte }

// Classes of the bytes that can be copied as they are.
const (
	plainInJSON = 1 << iota
	plainInText
	plainInNested
	plainInCSV
)

var classes = func() (classes [256]uint8) {
	for c := ' '; c <= '~'; c++ {
		switch c {
		case '"':
		case '\\':
			classes[c] = plainInCSV
		case ' ':
			classes[c] = plainInJSON | plainInCSV
		case ',':
			classes[c] = plainInJSON | plainInText
		case '{', '}', '[', ']', '=':
			classes[c] = plainInJSON | plainInText | plainInCSV
		default:
			classes[c] = plainInJSON | plainInText | plainInNested | plainInCSV
		}
	}
	return classes
}()

func allOf[T text](s T, class uint8) bool {
	for i := range len(s) {
		class &= classes[s[i]]
	}
	return class != 0
}

// PlainInJSON reports whether s can stand between quotes as it is. It looks at
// eight bytes at a time, which is four times as fast on a group id.
func PlainInJSON[T text](s T) bool {
	if len(s) < 8 {
		return allOf(s, plainInJSON)
	}
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var special uint64
	for i := 0; ; i = min(i+8, len(s)-8) {
		t := s[i : i+8]
		w := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 | uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		// A high bit is set by a byte that is not ASCII, is DEL, is below a space, or equals " or \.
		special |= w | (w + ones) | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)
		if i == len(s)-8 {
			return special&highs == 0
		}
	}
}

// AppendJSON appends s as a JSON string. Each byte that is not UTF-8 becomes
// U+FFFD, and then valid is false.
func AppendJSON[T text](b []byte, s T) (_ []byte, valid bool) {
	b = append(b, '"')
	if PlainInJSON(s) {
		return append(append(b, s...), '"'), true
	}
	const hex = "0123456789abcdef"
	valid = true
	for rest := string(s); len(rest) > 0; {
		r, size := utf8.DecodeRuneInString(rest)
		valid = valid && (r != utf8.RuneError || size > 1)
		switch rest = rest[size:]; {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case strconv.IsPrint(r):
			b = utf8.AppendRune(b, r)
		default:
			var units [2]uint16
			for _, u := range utf16.AppendRune(units[:0], r) {
				b = append(b, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
			}
		}
	}
	return append(b, '"'), valid
}

// AppendText appends s as one word: bare if that is unambiguous, and otherwise
// in double quotes with Go's escapes. A bare - stands for an absent value.
func AppendText[T text](b []byte, s T) []byte { return appendWord(b, s, plainInText) }

// AppendNested is AppendText for a string inside braces or brackets.
func AppendNested[T text](b []byte, s T) []byte { return appendWord(b, s, plainInNested) }

func appendWord[T text](b []byte, s T, class uint8) []byte {
	if len(s) == 0 || len(s) == 1 && s[0] == '-' {
		return append(append(append(b, '"'), s...), '"')
	}
	if allOf(s, class) {
		return append(b, s...)
	}
	word := string(s)
	for _, r := range word {
		if r < utf8.RuneSelf && classes[r]&class == 0 || r == utf8.RuneError || !strconv.IsPrint(r) {
			return strconv.AppendQuote(b, word)
		}
	}
	return append(b, word...)
}

// appendCell appends s as a CSV cell. An apostrophe goes before text that a
// spreadsheet would run as a formula, or that starts with one already.
func appendCell[T text](b []byte, s T) []byte {
	first := 0
	for first < len(s)-1 && s[first] == ' ' {
		first++
	}
	guarded := false
	if len(s) > 0 {
		c := s[first]
		guarded = c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r' || c == '\n' || s[0] == '\''
	}
	quoted := !allOf(s, plainInCSV)
	if quoted {
		b = append(b, '"')
	}
	if guarded {
		b = append(b, '\'')
	}
	if !quoted {
		return append(b, s...)
	}
	for i := range len(s) {
		if b = append(b, s[i]); s[i] == '"' {
			b = append(b, '"')
		}
	}
	return append(b, '"')
}
