// Package grpc_test runs Basalt against a real gRPC server that holds a real Lava node's blocks.
package grpc_test

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func endpoint(url string) harness.Endpoint {
	return harness.Endpoint(fmt.Sprintf("{kind: grpc, url: %q, headers: {x-api-key: a-secret-key}}", url))
}

// newSite makes the test parallel.
func newSite(t *testing.T, endpoints ...harness.Endpoint) (*harness.Basalt, *harness.DB) {
	t.Parallel()
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	b.Configure(harness.Network(endpoints...))
	return b, db
}

var wholeRun = []string{"-from", "55", "-to", "154"}

func expectRecordedRows(t *testing.T, db *harness.DB) {
	t.Helper()
	if stored := simtest.Check(t, db.URL, simtest.RecordedRows(t), truth.Want{From: 55, To: 154, REST: true, Rollup: true}); stored.Rows != 727 {
		t.Fatalf("%d rows, want 727", stored.Rows)
	}
}

func TestEveryVersionOfTheSDKGivesLavaIndexersRows(t *testing.T) {
	t.Parallel()
	blocks := recordedRun(t)
	for _, sdk := range []string{"0.45", "0.47", "0.50"} {
		t.Run(sdk, func(t *testing.T) {
			b, db := newSite(t, endpoint("http://"+node{blocks: blocks, sdk: sdk}.serve(t)))
			if log := b.MustRun(wholeRun...).Stderr; strings.Contains(log, "WARN") {
				t.Errorf("the log has a warning:\n%s", log)
			}
			expectRecordedRows(t, db)
			b.MustRun("verify")
		})
	}
}

func TestTLSAndHeaders(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	address := node{blocks: recordedRun(t), apiKey: "a-secret-key"}.serve(t, grpc.Creds(credentials.NewServerTLSFromCert(&lender.TLS.Certificates[0])))
	b, db := newSite(t, endpoint("https://"+address))
	b.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	b.Setenv("SSL_CERT_FILE", filepath.Join(b.Dir, "ca.pem"))
	b.MustRun(wholeRun...)
	expectRecordedRows(t, db)
}

func TestPagesShrinkToTheNodesMessageCap(t *testing.T) {
	t.Parallel()
	block := readBlock(t, samples.Read(t, "lava/edge/171_block.json"), samples.Read(t, "lava/edge/171_block_results.json.gz"))
	for _, sdk := range []string{"0.45", "0.47"} {
		for _, limit := range []int{10 << 20, 70_000} {
			t.Run(fmt.Sprint(sdk, " ", limit), func(t *testing.T) {
				b, db := newSite(t, endpoint("http://"+node{blocks: []*recordedBlock{block}, sdk: sdk}.serve(t, grpc.MaxSendMsgSize(limit))))
				b.MustRun("-from", "171", "-to", "171")
				if txs := harness.Value[int](db, "SELECT count(DISTINCT tx_hash) FROM app.relay_payments"); txs != 105 {
					t.Errorf("payments of %d transactions, want 105", txs)
				}
			})
		}
	}
}

func TestATransactionPastTheCapIsADeadLetterUntilRPCServesIt(t *testing.T) {
	capped := endpoint("http://" + node{blocks: recordedRun(t)}.serve(t, grpc.MaxSendMsgSize(300_000)))
	b, db := newSite(t, capped)
	b.Expect(3, wholeRun...)
	if letters := harness.Column[string](db, "SELECT height || ' ' || class FROM app.indexer_failures ORDER BY height"); fmt.Sprint(letters) != "[78 too_large 113 too_large]" {
		t.Errorf("dead letters: %v", letters)
	}
	b.Configure(harness.Network(capped, harness.RPC(simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL())))
	b.MustRun(wholeRun...)
	expectRecordedRows(t, db)
}

func TestWithoutATransactionIndexABoundedRunSaysSoAndEnds(t *testing.T) {
	address := "http://" + node{blocks: recordedRun(t), noIndex: true}.serve(t)
	b, db := newSite(t, endpoint(address))
	// One that was never enabled is no reason to wait.
	b.Configure(harness.Network(endpoint(address), harness.Endpoint(fmt.Sprintf("{name: spare, kind: grpc, url: %q, disabled: true}", address))))
	if said := b.Expect(1, wholeRun...).Stderr; !strings.Contains(said, "no endpoint can serve blocks") || !strings.Contains(said, "transaction indexing is disabled") {
		t.Errorf("it said:\n%s", said)
	}
	if letters := harness.Value[int](db, "SELECT count(*) FROM app.indexer_failures"); letters > 0 {
		t.Errorf("%d heights are blamed for it", letters)
	}
}

func TestAnotherPortIsNamedAsTheCause(t *testing.T) {
	b, _ := newSite(t, endpoint(simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL()))
	b.Start(wholeRun...).WaitLog(`no gRPC server: give the port of \[grpc\]`)
}
