// Package database_test runs the built binary on a database that is silent, slow, locked or crowded.
package database_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const payments = "lava_relay_payment"

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // these tests mostly wait; the command line still wins
	m.Run()
}

// site is a host that indexes blocks and wallets.
type site struct {
	*harness.Basalt
	t     *testing.T
	db    *harness.DB
	chain *sim.Chain
	world *walletsim.World
}

func newSite(t *testing.T, tip int64) *site {
	t.Parallel()
	s := &site{
		Basalt: harness.New(t), t: t, db: harness.Connect(t, pgtest.URL(t)),
		chain: sim.NewChain(sim.ChainOptions{Seed: 7, Tip: tip}), world: walletsim.New(walletsim.Config{Seed: 7, Chain: "evm:1", TxPerWallet: 12, Span: 240}),
	}
	provider := httptest.NewServer(s.world)
	t.Cleanup(provider.Close)
	s.UseDatabase(s.db.URL)
	s.Setenv("LAVA_CHAIN_ID", s.chain.ID())
	s.Setenv("DB_SILENCE_TIMEOUT", "1s")
	s.Configure(harness.Network(harness.RPC(simtest.Node(t, s.chain, sim.NodeOptions{}).URL())),
		"indexer: {start_height: 1, tip_poll_interval: 100ms}",
		fmt.Sprintf(`wallets: {providers: [{type: moralis, url: "%s/moralis", chains: ["evm:1"]}], prices: [{type: defillama, url: "%[1]s/defillama"}], moralis_streams: {secret: streams-secret}}`, provider.URL))
	return s
}

// awaitTip waits for the whole chain, and compares what is stored with it.
func (s *site) awaitTip(p *harness.Process) {
	s.t.Helper()
	p.Until("the tip", func() bool { return s.db.Covered(payments) == s.chain.Tip() })
	simtest.Check(s.t, s.db.URL, s.chain, truth.Want{From: 1, To: s.chain.Tip(), Rollup: true})
}

func (s *site) awaitWallets(p *harness.Process, count int) {
	s.t.Helper()
	p.Until("the wallets", func() bool {
		return harness.Value[int](s.db, `SELECT count(*) FROM signals.wallets WHERE state = 'synced'`) == count
	})
}

type answer struct {
	StatusCode int
	Header     http.Header
}

func (s *site) request(method, url, body string) (answer, string) {
	r, _ := http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(body))
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Error(err)
		return answer{}, ""
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return answer{reply.StatusCode, reply.Header}, string(text)
}

func TestBlocksAndWalletsOutliveAPoolerThatStopsForwarding(t *testing.T) {
	for _, poolSize := range []string{"1", "2", "8"} {
		t.Run(poolSize, func(t *testing.T) {
			s := newSite(t, 50)
			proxy, err := pgproxy.Start(s.db.URL, 1)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(proxy.Close)
			s.UseDatabase(proxy.URL)
			s.Setenv("DB_POOL_SIZE", poolSize)
			p := s.Start()
			s.awaitTip(p)

			// The trigger keeps a commit under way, with every lock that it takes, until the wires are silent.
			s.db.Exec(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
				CREATE TRIGGER hold BEFORE INSERT ON app.indexer_ranges FOR EACH ROW EXECUTE FUNCTION hold()`)
			user := s.begin("SELECT pg_advisory_xact_lock(1)")
			s.chain.Advance(300)
			p.WaitLog("is held by pid")
			proxy.Freeze()
			user.rollBack()
			s.MustRun("wallet", "add", s.world.Address(0))

			s.awaitTip(p)
			s.awaitWallets(p, 1)
			p.WaitLog("went silent")
			proxy.Freeze()
			p.Stop()
		})
	}
}

func TestWritesShrinkToFitStatementTimeout(t *testing.T) {
	s := newSite(t, 400)
	s.MustRun("-to", "1")
	s.db.Exec(`CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN IF (SELECT count(DISTINCT block_height) FROM added) > 20 THEN PERFORM pg_sleep(60); END IF; RETURN NULL; END';
		CREATE TRIGGER slow AFTER INSERT ON app.relay_payments REFERENCING NEW TABLE AS added EXECUTE FUNCTION slow();
		DO $$BEGIN EXECUTE format('ALTER DATABASE %I SET statement_timeout = 1000', current_database()); END$$`)
	p := s.Start()
	s.awaitTip(p)
	p.WaitLog("statement_timeout; writing fewer heights")
	if letters := harness.Value[int](s.db, `SELECT count(*) FROM app.indexer_failures`); letters > 0 {
		t.Errorf("%d dead letters", letters)
	}
}

func TestAUsersLockIsNamedInTheLogAndTheStatus(t *testing.T) {
	s := newSite(t, 50)
	p := s.Start()
	s.awaitTip(p)
	user := s.begin("SET application_name = 'nightly'; LOCK app.relay_payments IN SHARE MODE; SELECT 'hunter2'")
	s.chain.Advance(50)
	named := fmt.Sprintf(`pid %d (application \"nightly\"), whose transaction has been open for`, user.conn.PgConn().PID())
	p.Until("the log", func() bool { return strings.Contains(p.Log(), named) })
	if _, status := s.request("GET", p.WebURL()+"/api/monitor/snapshot", ""); !strings.Contains(status, named) || strings.Contains(status+p.Log(), "hunter2") {
		t.Errorf("the status is %s", status)
	}
	user.rollBack()
	s.awaitTip(p)
}

func TestStuckReadersDoNotHoldUpTheTip(t *testing.T) {
	for _, poolSize := range []string{"2", "8"} {
		t.Run(poolSize, func(t *testing.T) {
			s := newSite(t, 50)
			s.Setenv("DB_POOL_SIZE", poolSize)
			s.MustRun("wallet", "add", s.world.Address(0))
			p := s.Start()
			s.awaitTip(p)
			s.awaitWallets(p, 1)

			user := s.begin("LOCK signals.signals")
			var readers sync.WaitGroup
			route := p.WebURL() + "/api/monitor/wallet"
			for range 50 {
				readers.Go(func() {
					if reply, body := s.request("POST", route, fmt.Sprintf(`{"address": %q, "chain": "evm:1"}`, s.world.Address(0))); reply.StatusCode != http.StatusOK {
						t.Errorf("a reader got %d: %s", reply.StatusCode, body)
					}
				})
			}
			p.WaitLog("is held by pid")
			s.chain.Advance(5)
			s.awaitTip(p)
			user.rollBack()
			readers.Wait()
		})
	}
}

func TestRoutesAnswer503WhileStarting(t *testing.T) {
	s := newSite(t, 10)
	user := s.begin(fmt.Sprintf("SELECT pg_advisory_xact_lock(%d, 0)", (&pg.DB{Schema: "app"}).LockKey("migrate")))
	p := s.Start()
	routes := [][2]string{{"POST", "/webhooks/moralis"}, {"POST", "/api/wallets"}, {"POST", "/api/monitor/wallets"}}
	for _, route := range routes {
		if reply, body := s.request(route[0], p.WebURL()+route[1], "{}"); reply.StatusCode != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" {
			t.Errorf("%s: %d %v %s", route, reply.StatusCode, reply.Header, body)
		}
	}
	user.rollBack()
	s.awaitTip(p)
	for _, route := range routes {
		if reply, body := s.request(route[0], p.WebURL()+route[1], "{}"); reply.StatusCode == http.StatusServiceUnavailable || reply.StatusCode == http.StatusNotFound {
			t.Errorf("%s, once started: %d %s", route, reply.StatusCode, body)
		}
	}
	if reply, _ := s.request("GET", p.WebURL()+"/nothing", ""); reply.StatusCode != http.StatusNotFound {
		t.Errorf("an unknown route gives %d", reply.StatusCode)
	}
}

// transaction is a user's, left open.
type transaction struct{ conn *pgx.Conn }

func (s *site) begin(sql string) transaction {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.db.URL)
	if err != nil {
		s.t.Fatal(err)
	}
	tx := transaction{conn}
	s.t.Cleanup(tx.rollBack)
	if _, err := conn.Exec(s.t.Context(), "BEGIN; "+sql); err != nil {
		s.t.Fatal(err)
	}
	return tx
}

func (tx transaction) rollBack() { _ = tx.conn.Close(context.Background()) }
