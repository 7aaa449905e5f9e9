// Package simtest ties the simulator to tests: nodes that close themselves,
// the recorded Lava run, and the comparison with the truth as an assertion.
package simtest

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	_ "github.com/basalt-indexer/basalt/internal/testkit/loopback" // no test reaches another host
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

// Node serves a chain or a recording until the test ends.
func Node(t testing.TB, ledger sim.Ledger, opts sim.NodeOptions) *sim.Node {
	t.Helper()
	node := sim.Serve(ledger, opts)
	t.Cleanup(node.Close)
	return node
}

// Check fails the test unless the database at url holds exactly what is wanted.
func Check(t testing.TB, url string, source truth.Source, want truth.Want) truth.Summary {
	t.Helper()
	summary, err := truth.Check(t.Context(), url, source, want)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// recorded is parsed once for all the tests of a package, since that costs more than most of them do.
var recorded struct {
	sync.Mutex
	recording *sim.Recording
}

// Recording is heights 55 to 154 of a real Lava node. It never changes.
func Recording(t testing.TB) *sim.Recording {
	t.Helper()
	recorded.Lock()
	defer recorded.Unlock()
	if recorded.recording != nil {
		return recorded.recording
	}
	read := func(name string) []byte { return samples.Read(t, "lava/run/"+name+".jsonl.gz") }
	recorded.recording = must[*sim.Recording](t)(sim.NewRecording(sim.RecordedReplies{
		Block: read("block"), BlockResults: read("block_results"), LCDBlock: read("lcd_blocks"), LCDTxSearch: read("lcd_tx_search"),
	}))
	return recorded.recording
}

// Rows is a truth written out by height.
type Rows map[int64][]sim.Payment

// Payments implements [truth.Source].
func (r Rows) Payments(height int64) []sim.Payment { return r[height] }

// RecordedRows are the 727 rows that lava-indexer stored for the [Recording].
func RecordedRows(t testing.TB) Rows {
	t.Helper()
	records := must[[][]string](t)(csv.NewReader(bytes.NewReader(samples.Read(t, "lava/lava-indexer-rows.csv"))).ReadAll())
	integer := func(text string) int64 { return must[int64](t)(strconv.ParseInt(text, 10, 64)) }
	scores := func(texts []string) (scores [3]sim.Score) {
		for i, text := range texts {
			if text != "" {
				scores[i] = sim.Score{Value: float32(must[float64](t)(strconv.ParseFloat(text, 32))), Valid: true}
			}
		}
		return scores
	}
	rows := Rows{}
	for _, r := range records[1:] {
		p := sim.Payment{
			Height: integer(r[0]), TxHash: [32]byte(must[[]byte](t)(hex.DecodeString(r[1]))),
			EventIdx: int32(integer(r[2])), RecordIdx: int16(integer(r[3])),
			UnixMicro: must[time.Time](t)(time.Parse("2006-01-02 15:04:05.999999-07", r[4])).UnixMicro(),
			Provider:  r[5], Spec: r[6], CU: integer(r[7]), RelayNumber: int32(integer(r[8])),
			QoS: scores(r[9:12]), Excellence: scores(r[12:15]),
		}
		rows[p.Height] = append(rows[p.Height], p)
	}
	for _, payments := range rows { // the file orders a height's rows by hash
		slices.SortFunc(payments, func(a, b sim.Payment) int { return int(a.EventIdx - b.EventIdx) })
	}
	return rows
}

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
