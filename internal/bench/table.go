//go:build linux

package main

import (
	"fmt"
	"strings"
)

// A table prints Markdown rows as they are measured. Its last column says whether the row's
// targets are met, and each figure that misses one is bold.
type table struct {
	tally *tally
	inRow tally
}

type tally struct{ met, missed int }

func (b *bench) newTable(heading, method string, columns ...string) *table {
	fmt.Printf("\n### %s\n\n%s\n\n| %s | Result |\n%s|\n", heading, method, strings.Join(columns, " | "), strings.Repeat("|---", len(columns)+1))
	return &table{tally: &b.tally}
}

// judge returns the figure as it is to be shown.
func (t *table) judge(figure string, met bool) string {
	if met {
		t.inRow.met++
		return figure
	}
	t.inRow.missed++
	return "**" + figure + "**"
}

// memory returns a peak, judged if it has a limit.
func (t *table) memory(peakMiB float64, limitMiB int) string {
	figure := fmt.Sprintf("%.0f MiB", peakMiB)
	if limitMiB == 0 {
		return figure
	}
	return t.judge(figure, peakMiB < float64(limitMiB))
}

func (t *table) row(cells ...string) {
	result := ""
	switch {
	case t.inRow.missed > 0:
		result = "**missed**"
	case t.inRow.met > 0:
		result = "met"
	}
	fmt.Printf("| %s | %s |\n", strings.Join(cells, " | "), result)
	t.tally.met += t.inRow.met
	t.tally.missed += t.inRow.missed
	t.inRow = tally{}
}
