package relaypayment

import (
	"math/big"
	"math/bits"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

const microsPerDay = 24 * 60 * 60 * 1e6

// The places of the fields in a row of relay_payments.
const (
	fieldHeight, fieldTime                         = 0, 4
	fieldProvider, fieldChain, fieldCU, fieldRelay = 5, 6, 7, 8
	fieldScores                                    = 9 // availability, latency and sync, then the same for excellence
)

// group is one row of the rollup.
type group struct{ day, chain, provider int32 } // day counts from 1970

// total is what some rows add to a group. It is sumOfRows, done in Go: reading the rows back
// in SQL would cost as much as writing them.
type total struct {
	group
	first, last, relays int64
	cu, qosCU           wideInt
	// For the ordinary scores and then for excellence:
	weight, count [2]int64
	// For each score:
	weighted [6]pgtype.Float8
	sums     [6]float64 // NULL while count is 0
}

// sumRows returns the totals of the groups that rows fall in.
func sumRows(all []events.Tuples) (totals []total) {
	places := map[group]int{}
	for _, tuples := range all {
		for _, row := range tuples.All() {
			g := group{dayOf(row[fieldTime].UnixMicro()), row[fieldChain].Int32(), row[fieldProvider].Int32()}
			place, known := places[g]
			if !known {
				place = len(totals)
				places[g] = place
				totals = append(totals, total{group: g, first: row[fieldHeight].Int64()})
			}
			totals[place].add(row)
		}
	}
	return totals
}

func dayOf(unixMicro int64) int32 {
	day := unixMicro / microsPerDay
	if unixMicro%microsPerDay < 0 {
		day--
	}
	return int32(day)
}

func (g group) date() pgtype.Date {
	return pgtype.Date{Time: time.UnixMicro(int64(g.day) * microsPerDay).UTC(), Valid: true}
}

func (t *total) add(row []events.Field) {
	units := row[fieldCU].Int64()
	relays := int64(row[fieldRelay].Int32())
	t.first = min(t.first, row[fieldHeight].Int64())
	t.last = max(t.last, row[fieldHeight].Int64())
	t.relays += relays
	t.cu.add(units)
	for kind := range 2 {
		scores := row[fieldScores+3*kind:][:3]
		counts := units > 0 // towards the plain sums, which take only rows with every score above 0
		for i, score := range scores {
			counts = counts && score != nil && score.Real() > 0
			if score != nil {
				t.weighted[3*kind+i].Float64 += float64(score.Real()) * float64(relays)
				t.weighted[3*kind+i].Valid = true
			}
		}
		if sync := scores[2]; sync != nil {
			t.weight[kind] += relays
		}
		if !counts {
			continue
		}
		t.count[kind]++
		if kind == 0 {
			t.qosCU.add(units)
		}
		for i, score := range scores {
			t.sums[3*kind+i] += float64(score.Real())
		}
	}
}

// wideInt is a sum of int64s that cannot overflow.
type wideInt struct {
	high int64
	low  uint64
}

func (w *wideInt) add(n int64) {
	var carry uint64
	w.low, carry = bits.Add64(w.low, uint64(n), 0)
	w.high += n>>63 + int64(carry)
}

func (w wideInt) numeric() pgtype.Numeric {
	n := big.NewInt(w.high)
	return pgtype.Numeric{Int: n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(w.low)), Valid: true}
}

// columns returns totals as one array for each column of totalColumns.
func columns(totals []total) []any {
	arrays := []any{
		column(totals, func(t *total) pgtype.Date { return t.date() }),
		column(totals, func(t *total) int32 { return t.chain }),
		column(totals, func(t *total) int32 { return t.provider }),
		column(totals, func(t *total) int64 { return t.first }),
		column(totals, func(t *total) int64 { return t.last }),
		column(totals, func(t *total) int64 { return t.relays }),
	}
	for kind := range 2 {
		arrays = append(arrays,
			column(totals, func(t *total) int64 { return t.weight[kind] }),
			column(totals, func(t *total) int64 { return t.count[kind] }))
	}
	for i := range 6 {
		arrays = append(arrays, column(totals, func(t *total) pgtype.Float8 { return t.weighted[i] }))
	}
	for i := range 6 {
		arrays = append(arrays, column(totals, func(t *total) pgtype.Float8 {
			return pgtype.Float8{Float64: t.sums[i], Valid: t.count[i/3] > 0}
		}))
	}
	return append(arrays,
		column(totals, func(t *total) pgtype.Numeric { return t.cu.numeric() }),
		column(totals, func(t *total) pgtype.Numeric { return t.qosCU.numeric() }))
}

func column[T any](totals []total, get func(*total) T) pgtype.FlatArray[T] {
	values := make([]T, len(totals))
	for i := range totals {
		values[i] = get(&totals[i])
	}
	return values
}
