package export

import (
	"bufio"
	"bytes"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// jsonLines writes an object a line, as the feed has them.
type jsonLines struct {
	out  *bufio.Writer
	rows *readable.Encoder
}

func (j *jsonLines) add(values [][]byte) error {
	_, err := j.out.Write(append(j.rows.Append(j.out.AvailableBuffer(), values), '\n'))
	return err
}

func (*jsonLines) finish() error { return nil }

// csvLines writes a header and a line a row. As in PostgreSQL's CSV, NULL is nothing and empty text is "".
type csvLines struct {
	out     *bufio.Writer
	columns []readable.Column
	values  *readable.Encoder
	scratch []byte
}

func newCSV(out *bufio.Writer, table readable.Table) *csvLines {
	var header []byte
	for _, c := range table.Columns {
		header = append(appendCell(header, []byte(c.Name)), ',')
	}
	header[len(header)-1] = '\n'
	_, _ = out.Write(header) // a failure shows at the next write, or at the flush
	return &csvLines{out: out, columns: table.Columns, values: table.Encoder()}
}

func (c *csvLines) add(values [][]byte) error {
	line := c.out.AvailableBuffer()
	for place, value := range values {
		switch kind := c.columns[place].Kind; {
		case value == nil:
		case kind == readable.Text || kind == readable.JSON:
			line = appendCell(line, value)
		default:
			c.scratch = c.values.AppendValue(c.scratch[:0], place, value)
			if c.scratch[0] == '"' {
				line = append(line, c.scratch[1:len(c.scratch)-1]...)
			} else {
				line = append(line, c.scratch...)
			}
		}
		line = append(line, ',')
	}
	line[len(line)-1] = '\n'
	_, err := c.out.Write(line)
	return err
}

func (*csvLines) finish() error { return nil }

// appendCell adds text that can be no formula in a spreadsheet, and no escape in a terminal.
func appendCell(line, value []byte) []byte {
	if isPlain(value) {
		return append(line, value...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text.Cell(string(value)), `"`, `""`)...)
	return append(line, '"')
}

func isPlain(value []byte) bool {
	for _, b := range value {
		if b <= ' ' || b > '~' || b == '"' || b == ',' || b == ';' {
			return false
		}
	}
	return len(value) > 0 && bytes.IndexByte([]byte("=+-@"), value[0]) < 0
}
