package signals

import (
	"bytes"
	"context"
	"math/big"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// rows builds the input of a COPY in text format, which spares big numbers pgx's slow conversion
// to binary. Each method writes one column.
type rows struct{ buf []byte }

var spareRows = sync.Pool{New: func() any { return new(rows) }}

// copyRows sends what fill writes to a table, given with its columns.
func copyRows(ctx context.Context, tx pgx.Tx, table string, fill func(*rows)) error {
	r, _ := spareRows.Get().(*rows)
	defer spareRows.Put(r)
	r.buf = r.buf[:0]
	if fill(r); len(r.buf) == 0 {
		return nil
	}
	_, err := tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(r.buf), "COPY "+table+" FROM STDIN")
	return err
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (r *rows) next(buf []byte) *rows {
	r.buf = append(buf, '\t')
	return r
}

func (r *rows) text(s string) *rows    { return r.next(append(r.buf, copyEscapes.Replace(s)...)) }
func (r *rows) null() *rows            { return r.next(append(r.buf, `\N`...)) }
func (r *rows) int(n int64) *rows      { return r.next(strconv.AppendInt(r.buf, n, 10)) }
func (r *rows) bool(b bool) *rows      { return r.next(strconv.AppendBool(r.buf, b)) }
func (r *rows) time(t time.Time) *rows { return r.next(t.UTC().AppendFormat(r.buf, time.RFC3339Nano)) }
func (r *rows) end()                   { r.buf[len(r.buf)-1] = '\n' }

func (r *rows) units(n *big.Int) *rows {
	if n == nil {
		return r.int(0)
	}
	return r.next(n.Append(r.buf, 10))
}

func (r *rows) decimal(d ledger.Decimal) *rows {
	if !d.Known() {
		return r.null()
	}
	return r.next(append(r.buf, d.String()...))
}
