package relaypayment

import (
	"fmt"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// BenchmarkDecode turns 20 blocks of 500 payments into rows. The keys are those of Lava v5, in its order.
func BenchmarkDecode(b *testing.B) {
	const heights, perBlock, score = 20, 500, "0.557009449123827253"
	var blocks []cosmos.Block
	for height := range int64(heights) {
		var payments [][]string
		for i := range perBlock {
			pairs := []string{
				"CU", "3180", "ExcellenceQoSAvailability", score, "ExcellenceQoSLatency", score, "ExcellenceQoSSync", score, "Mint", "0ulava",
				"QoSAvailability", score, "QoSLatency", score, "QoSReport", "Latency: 0.5, Availability: 0.5, Sync: 0.5", "QoSScore", score, "QoSSync", score,
				"badge", "[]", "chainID", fmt.Sprint("SPEC", i%20), "client", "lava@1a9rsz8ne2dap85g8pmadqfzlaxhhkuhgf2z0qt", "clientFee", "0",
				"descriptionString", "", "epoch", "1080", "projectID", "admin", "provider", fmt.Sprintf("lava@1%038d", i/25), "relayNumber", "322",
				"reliabilityPay", "false", "rewardedCU", "3180", "totalCUInEpoch", "9000", "uniqueIdentifier", "5577006791947779410",
			}
			for key := 0; key < len(pairs); key += 2 {
				pairs[key] += fmt.Sprint(".", i%25)
			}
			payments = append(payments, pairs)
		}
		blocks = append(blocks, eventstest.Block(height+1, Name, payments...))
	}
	h := New()
	b.ReportAllocs()
	for b.Loop() {
		if rows := eventstest.Piece(h, blocks...).Rows; rows.Len() != heights*perBlock || len(rows.Anomalies) > 0 {
			b.Fatalf("%d rows, and %d bytes of anomalies", rows.Len(), len(rows.Anomalies))
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*heights*perBlock), "ns/payment")
}
