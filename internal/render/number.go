package render

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// AppendInt appends a number in decimal. A commit has five, and making eight
// digits at once takes a third of the time that strconv does.
func AppendInt(b []byte, n int64) []byte {
	const eightDigits, zeros = 100_000_000, 0x3030303030303030
	switch {
	case uint64(n) < 10:
		return append(b, byte('0'+n))
	case uint64(n) < eightDigits:
		d := digits(uint64(n))
		leading := bits.TrailingZeros64(d) / 8
		b = binary.LittleEndian.AppendUint64(b, (d+zeros)>>(8*leading))
		return b[:len(b)-leading]
	case n > 0:
		return binary.LittleEndian.AppendUint64(AppendInt(b, n/eightDigits), digits(uint64(n%eightDigits))+zeros)
	}
	return strconv.AppendInt(b, n, 10)
}

// digits spreads a number below 1e8 over eight bytes, the first digit lowest.
// Each step splits every lane in two, dividing by a multiplication and a shift.
func digits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-10*high)<<8
}
