package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// sampleRows is how many rows the separator is judged by.
	sampleRows = 200
	// maxLine bounds a line, and with it the cells that one row can allocate.
	maxLine = 1 << 20
)

// row is a line that is neither empty nor a comment, without its trailing empty cells.
type row struct {
	line  int
	cells []string
}

func readRows(file io.Reader) ([]row, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, textunicode.BOMOverride(transform.Nop)), MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("it is larger than %d MiB: split it into several files", MaxBytes>>20)
	case bytes.IndexByte(data, 0) >= 0:
		return nil, errors.New("it is not a text file: in a spreadsheet, save it as CSV UTF-8")
	}
	if !utf8.Valid(data) { // Excel on Windows saves plain CSV so
		data, err = charmap.Windows1252.NewDecoder().Bytes(data)
		if err != nil {
			return nil, err
		}
	}
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data))
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(line) > maxLine {
			return nil, fmt.Errorf("line %d is longer than 1 MiB: put each wallet on a line of its own", number)
		}
	}
	rows := splitRows(text, separator(text), MaxWallets+sampleRows)
	if len(rows) == MaxWallets+sampleRows {
		return nil, errTooMany
	}
	return rows, nil
}

// separator is the one that sets the most addresses and headings apart in cells of their own.
func separator(text string) rune {
	best, most := ',', 0
	for _, comma := range ",;\t" {
		found := 0
		for _, r := range splitRows(text, comma, sampleRows) {
			if slices.ContainsFunc(r.cells, isHeading) || slices.ContainsFunc(r.cells, isAddress) {
				found++
			}
		}
		if found > most {
			best, most = comma, found
		}
	}
	return best
}

func splitRows(text string, comma rune, limit int) (rows []row) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = comma
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = comma != '\t'
	for len(rows) < limit {
		cells, err := reader.Read()
		if err != nil { // With lazy quotes and any number of fields, only the end is an error.
			break
		}
		line, _ := reader.FieldPos(0)
		for i := range cells {
			cells[i] = trim(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 && !isComment(cells) && !strings.HasPrefix(cells[0], "```") {
			rows = append(rows, row{line, cells})
		}
	}
	return rows
}

// isComment tells "# old wallets" from a header whose first column is "#", and from a wallet whose
// label is "#1".
func isComment(cells []string) bool {
	return strings.HasPrefix(cells[0], "#") && !slices.ContainsFunc(cells[1:], isAddress) &&
		(cells[0] != "#" || !slices.ContainsFunc(cells, isHeading))
}

// trim drops blanks, invisible marks, and the wrappings that keep a spreadsheet from reading an
// address as a number.
func trim(cell string) string {
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if bare := strings.Trim(cell, `='"`); bare != cell && isAddress(bare) {
		return bare
	}
	return cell
}
