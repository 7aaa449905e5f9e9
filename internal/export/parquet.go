package export

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/basalt-indexer/basalt/internal/readable"
)

// Rows are handed to the library in batches, and it holds a row group in memory. Either ends at
// so many rows, or at so many bytes of their values.
const (
	batchRows, batchBytes = 512, 1 << 20
	groupRows, groupBytes = 256 << 10, 32 << 20
)

// parquetFile writes rows column by column.
type parquetFile struct {
	writer       *parquet.GenericWriter[any]
	columns      []parquetColumn
	batch        [][]parquet.Value // for each column
	kept         arena
	rows, weight int // of the row group
}

func newParquet(out io.Writer, layout parquetLayout) *parquetFile {
	return &parquetFile{
		// Pages of version 1 are those that every reader knows.
		writer: parquet.NewGenericWriter[any](out, layout.schema, parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
			parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain)),
		columns: layout.columns,
		batch:   make([][]parquet.Value, len(layout.columns)),
	}
}

func (p *parquetFile) add(values [][]byte) error {
	for place, raw := range values {
		column := &p.columns[place]
		var value parquet.Value
		defined := 0
		if raw != nil {
			value = column.convert(raw, &p.kept)
			if column.nullable {
				defined = 1
			}
		}
		p.batch[place] = append(p.batch[place], value.Level(0, defined, place))
		p.weight += len(raw)
	}
	p.rows++
	if len(p.batch[0]) < batchRows && len(p.kept) < batchBytes {
		return nil
	}
	if err := p.handOver(); err != nil || p.rows < groupRows && p.weight < groupBytes {
		return err
	}
	p.rows, p.weight = 0, 0
	return p.writer.Flush()
}

func (p *parquetFile) handOver() error {
	for place, column := range p.writer.ColumnWriters() {
		if _, err := column.WriteRowValues(p.batch[place]); err != nil {
			return err
		}
		p.batch[place] = p.batch[place][:0]
	}
	p.kept = p.kept[:0]
	return nil
}

func (p *parquetFile) finish() error {
	if err := p.handOver(); err != nil {
		return err
	}
	return p.writer.Close()
}

// arena holds the bytes of a batch's values, since the driver reuses its own.
type arena []byte

func (a *arena) take(n int) []byte {
	start := len(*a)
	*a = slices.Grow(*a, n)[:start+n]
	return (*a)[start:]
}

func (a *arena) copy(raw []byte) []byte { return append(a.take(len(raw))[:0], raw...) }

func (a *arena) hex(raw []byte) []byte { return readable.AppendHex(a.take(2 * len(raw))[:0], raw) }
