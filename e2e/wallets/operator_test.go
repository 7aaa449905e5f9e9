package wallets

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestDismissingAMessageFromAShellDropsItAndSendsTheRest(t *testing.T) {
	t.Parallel()
	var (
		mu   sync.Mutex
		sent []string // ids; the first is refused every time
	)
	consumer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, r.Header.Get("webhook-id"))
		if sent[len(sent)-1] == sent[0] {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(consumer.Close)
	s := newSite(t, pgtest.URL(t), walletsim.Config{Seed: 7, Chain: "evm:1", TxPerWallet: 12, Span: 240}, "etherscan",
		fmt.Sprintf(`consumers: [{name: app, url: %q, secret: whsec_c2VjcmV0LW9mLXRoZS1jb25zdW1lcg==, attempts: 1}]`, consumer.URL))
	s.importWallets(1)
	p, _ := s.start()
	p.Until("a dead message", func() bool {
		return s.synced() == 1 && strings.Contains(s.MustRun("dead", "list").Stdout, "job ")
	})
	p.Stop()
	waiting := harness.Column[string](s.db, `SELECT id::text FROM signals.outbox ORDER BY seq`)
	if len(waiting) < 2 {
		t.Fatalf("no message waits behind the refused one: %q", waiting)
	}
	mu.Lock()
	refusals := len(sent) // each of the wallet's commits offers the refused message again
	mu.Unlock()

	s.MustRun("dead", "dismiss", "-all")
	p, _ = s.start()
	p.Until("the rest of the stream", func() bool { return harness.Value[int](s.db, `SELECT count(*) FROM signals.outbox`) == 0 })
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(sent[refusals:], waiting[1:]) {
		t.Errorf("after the dismissal %q were sent, want each of %q once", sent[refusals:], waiting[1:])
	}
}

func TestAnExportHoldsNoTransactionWhileItsReaderStalls(t *testing.T) {
	t.Parallel()
	s := newSite(t, pgtest.URL(t), walletsim.Config{Seed: 7, Chain: "evm:1"}, "etherscan")
	s.importWallets(1)
	const rows = 20_000 // far more than a pipe holds
	s.db.Exec(`INSERT INTO signals.actions (id, chain, wallet, tx_hash, block, block_time, token, kind, amount, decimals)
		SELECT n, 'evm:1', $1, n, n, now(), 'T', 'move', n, 0 FROM generate_series(1, $2::int) n`, s.world.Address(0), rows)

	export := exec.CommandContext(t.Context(), harness.Binary(t), "wallet", "export", "actions")
	export.Dir, export.Env = s.Dir, s.Env()
	out, err := export.StdoutPipe()
	if err == nil {
		err = export.Start()
	}
	if err == nil {
		_, err = out.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	if open := harness.Column[string](s.db, `SELECT query FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = 'basalt' AND xact_start IS NOT NULL`); len(open) > 0 {
		t.Errorf("a transaction is open while the output waits: %q", open)
	}
	rest, _ := io.ReadAll(out)
	if err := export.Wait(); err != nil || strings.Count(string(rest), "\n") != rows+1 {
		t.Errorf("%d lines, %v", strings.Count(string(rest), "\n"), err)
	}
}
