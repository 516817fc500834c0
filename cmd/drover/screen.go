package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// screen prints lines and tables for people. Others' text cannot drive the
// terminal through it, or break a table.
type screen struct{ table *tabwriter.Writer }

func newScreen(w io.Writer) *screen { return &screen{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

// line ends the table before it.
func (s *screen) line(format string, args ...any) {
	fmt.Fprintln(s.table, strings.ReplaceAll(harmless(fmt.Sprintf(format, args...)), "\t", "    "))
}

// row takes whatever fmt prints.
func (s *screen) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cmp.Or(strings.Join(strings.Fields(harmless(fmt.Sprint(cell))), " "), "-")
	}
	fmt.Fprintln(s.table, strings.Join(texts, "\t"))
}

func (s *screen) flush() error { return s.table.Flush() }

// harmlessWriter is for output that quotes others' text and is not a screen's.
type harmlessWriter struct{ out io.Writer }

func (w harmlessWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.out, harmless(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
