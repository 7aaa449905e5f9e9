package text

import "strings"

// Cell returns s as one line for a CSV file, with an apostrophe in front if a
// spreadsheet would take it for a formula. It is for words, not for numbers.
func Cell(s string) string {
	s = Clean(s)
	if start := strings.TrimSpace(s); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + s
	}
	return s
}
