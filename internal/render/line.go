package render

// AppendPlace appends where a record lies, as LOG_PARTITION@LOG_OFFSET, with ?
// for an unknown (negative) log partition.
func AppendPlace(b []byte, logPartition int, logOffset int64) []byte {
	if logPartition < 0 {
		b = append(b, '?')
	} else {
		b = AppendInt(b, int64(logPartition))
	}
	return AppendInt(append(b, '@'), logOffset)
}

// AppendPair appends a space and name=text.
func AppendPair[T text](b []byte, name string, s T) []byte {
	return AppendText(append(append(append(b, ' '), name...), '='), s)
}

// AppendIntPair appends a space and name=number.
func AppendIntPair(b []byte, name string, n int64) []byte {
	return AppendInt(append(append(append(b, ' '), name...), '='), n)
}
