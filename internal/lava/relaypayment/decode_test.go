package relaypayment

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

const (
	storedRows = `SELECT event_idx, record_idx, addr, name, cu, relay_number, qos_avail, qos_latency, qos_sync, ex_qos_sync
		FROM relay_payments r JOIN providers p ON p.id = provider_id JOIN chains c ON c.id = chain_id ORDER BY 1, 2`
	storedAnomalies = `SELECT event_idx, record_idx, field, reason, value FROM indexer_anomalies ORDER BY 1, 2, field COLLATE "C"`
)

// payment returns the attributes of a whole record 0, and then more.
func payment(more ...string) []string {
	return append([]string{"provider.0", "p", "chainID.0", "ETH1", "CU.0", "10", "relayNumber.0", "2"}, more...)
}

func TestEveryLayout(t *testing.T) {
	t.Parallel()
	h := New()
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, Name,
		[]string{"provider", "old", "chainID", "LAV1", "CU", "7", "relayNumber", "1", "QoSReport", "Latency: 0.5, Availability: 0.25, Sync: 1.0"},
		[]string{"CU.3", "30", "provider.1", "a", "provider.3", "b", "chainID.1", "X", "chainID.3", "Y", "CU.1", "0", "relayNumber.1", "0", "relayNumber.3", "3"},
		payment("authz_msg_index", "0", "CU.0", "11", "provider.0", "p", "rewardedCU.0", "5", "QoSSync.0", "3/4"),
	))
	eventstest.Expect(t, db, storedRows, "0,0,old,LAV1,7,1,0.25,0.5,1,", "1,1,a,X,0,0,,,,", "1,3,b,Y,30,3,,,,", "2,0,p,ETH1,11,2,,,0.75,")
	eventstest.Expect(t, db, storedAnomalies, "2,0,CU,repeated,10", "2,0,provider,repeated,p")
}

func TestRecordedTestnetEvents(t *testing.T) {
	t.Parallel()
	var recorded []struct {
		Type       string
		Attributes []struct{ Key, Value string }
	}
	eventstest.Must(t, json.Unmarshal(samples.Read(t, "cosmos/lava/events.json"), &recorded))
	var payments [][]string
	for _, e := range recorded {
		var pairs []string
		for _, a := range e.Attributes {
			pairs = append(pairs, a.Key, a.Value)
		}
		if e.Type == Name {
			payments = append(payments, pairs)
		}
	}
	h := New()
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, Name, payments...))
	eventstest.Expect(t, db, "SELECT record_idx, cu, relay_number, qos_sync, ex_qos_sync FROM relay_payments ORDER BY event_idx",
		"0,20,1,,", "77,3180,322,1,0.00169265", "1,50,5,0,2.012e-05")
}

func TestNothingIsWrappedZeroedOrSkippedInSilence(t *testing.T) {
	t.Parallel()
	h := New()
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, Name,
		payment("relayNumber.0", "3000000000"),
		payment("relayNumber.0", "18446744073709551615", "CU.0", "18446744073709551615"),
		payment("ExcellenceQoSSync.0", "6.7e76", "QoSSync.0", "NaN", "QoSLatency.0", "1/0", "relayNumber.0", "many"),
		payment("CU.0", "99999999999999999999x"),
		payment("provider.0", "a\x00b", "relayNumber.0", ""),
		[]string{"provider.40000", "p"},
		[]string{"other", "1"},
	))
	eventstest.Expect(t, db, storedRows,
		"0,0,p,ETH1,10,2147483647,,,,", "1,0,p,ETH1,9223372036854775807,2147483647,,,,", "2,0,p,ETH1,10,0,,,,3.4028235e+38",
		`4,0,"""a\\x00b""",ETH1,10,0,,,,`)
	eventstest.Expect(t, db, "SELECT event_idx, record_idx, field, reason, translate(value, '\"\\,', '') FROM ("+storedAnomalies+") a WHERE reason <> 'repeated'",
		"0,0,relayNumber,saturated,3000000000",
		"1,0,CU,saturated,18446744073709551615", "1,0,relayNumber,saturated,18446744073709551615",
		"2,0,ExcellenceQoSSync,saturated,6.7e76", "2,0,QoSLatency,unparsable,1/0", "2,0,QoSSync,unparsable,NaN", "2,0,relayNumber,unparsable,many",
		"3,0,CU,skipped,[[provider.0p][chainID.0ETH1][CU.010][relayNumber.02][CU.099999999999999999999x]]",
		"4,0,provider,escaped,ax00b", `4,0,relayNumber,missing,""`,
		"5,-1,record_idx,skipped,[[provider.40000p]]", "6,0,provider,skipped,[[other1]]")
}

func TestQuickScoresEqualParseFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The decimals on either side of a tie between two reals are the hard ones.
		low := rapid.Float32Range(0, 2000).Draw(t, "real")
		tie := (float64(low) + float64(math.Nextafter32(low, math.MaxFloat32))) / 2
		units, _ := new(big.Float).SetPrec(200).Mul(big.NewFloat(tie), big.NewFloat(1e18)).Int(nil)
		units.Abs(units.Add(units, big.NewInt(rapid.Int64Range(-1e9, 1e9).Draw(t, "offset"))))
		digits := fmt.Sprintf("%019d", units)
		checkScore(t, digits[:len(digits)-18]+"."+digits[len(digits)-18:])
	})
}

func checkScore(t rapid.TB, value string) {
	want, err := strconv.ParseFloat(value, 64)
	if got, ok := parseSDKDecimal([]byte(value)); ok && (err != nil || float32(got) != float32(want)) {
		t.Fatalf("%q gave %v, want %v (%v)", value, float32(got), float32(want), err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("QoSSync.0", "0.557009449123827253")
	f.Add("CU.00", "0.55700944912382725:")
	f.Add("provider.1", "\xff")
	h := New()
	f.Fuzz(func(t *testing.T, key, value string) {
		checkScore(t, value)
		rows := eventstest.Piece(h, eventstest.Block(1, Name, payment(key, value))).Rows
		for _, fields := range rows.Data.All() {
			if len(fields) != len(events.KeyColumns)+len(h.Table().Columns) {
				t.Fatalf("a row has %d fields", len(fields))
			}
		}
		if rows.Len() == 0 && len(rows.Anomalies) == 0 {
			t.Fatal("the event left no trace")
		}
	})
}
