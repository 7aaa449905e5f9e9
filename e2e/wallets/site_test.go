// Package wallets tests the wallet pipeline through the built binary, on simulated providers.
package wallets

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
)

// site is a host with a database and a simulated chain behind one kind of provider.
type site struct {
	*harness.Basalt
	t     testing.TB
	db    *harness.DB
	world *walletsim.World
}

// newSite takes further lines of the wallets section.
func newSite(t testing.TB, database string, world walletsim.Config, provider string, settings ...string) *site {
	s := &site{Basalt: harness.New(t), t: t, db: harness.Connect(t, database), world: walletsim.New(world)}
	server := httptest.NewServer(s.world)
	t.Cleanup(server.Close)
	s.UseDatabase(s.db.URL)
	s.Configure("wallets:\n  " + strings.Join(append(settings,
		fmt.Sprintf(`providers: [{type: %s, url: "%s/%[1]s", chains: [%[3]q]}]`, provider, server.URL, world.Chain),
		fmt.Sprintf(`prices: [{type: defillama, url: "%s/defillama"}]`, server.URL)), "\n  "))
	return s
}

// importWallets adds the world's first wallets.
func (s *site) importWallets(n int) {
	var list strings.Builder
	for i := range n {
		list.WriteString(s.world.Address(i) + "\n")
	}
	s.WriteFile("wallets.txt", list.String())
	s.MustRun("wallet", "import", "wallets.txt")
}

func (s *site) synced() int {
	return harness.Value[int](s.db, `SELECT count(*) FROM signals.wallets WHERE state = 'synced'`)
}

// truth lists a wallet's actions as "id amount", sorted.
func (s *site) truth(address string) (lines []string) {
	for _, a := range s.world.Truth(address) {
		lines = append(lines, a.ID+" "+a.Amount.String())
	}
	slices.Sort(lines)
	return lines
}

func (s *site) stored(address string) []string {
	return harness.Column[string](s.db, `SELECT id || ' ' || amount FROM signals.actions WHERE wallet = $1 ORDER BY 1`, address)
}

// derived is the count and a checksum of the rows of each derived table.
func (s *site) derived() (sums []string) {
	for _, table := range []string{"signals", "signal_actions", "token_lots", "performance"} {
		sums = append(sums, harness.Value[string](s.db,
			`SELECT concat_ws(' ', $1::text, count(*), sum(hashtextextended(t::text, 0))) FROM signals.`+table+` t`, table))
	}
	return sums
}

// expectRebuilt fails unless a rebuild from nothing, with no configuration, gives the same rows.
func (s *site) expectRebuilt() {
	s.t.Helper()
	before := s.derived()
	s.db.Exec(`TRUNCATE signals.signals, signals.signal_actions, signals.token_lots, signals.performance`)
	s.WriteFile("empty.yml", "")
	rebuild := s.Start("wallet", "rebuild", "-config", "empty.yml")
	waitWhileMoving(s.t, "the rebuild", func() (int, bool) { return len(rebuild.Log()), rebuild.Exited() })
	if after := s.derived(); rebuild.Wait().Code != 0 || !slices.Equal(after, before) {
		s.t.Fatalf("the derived rows were %q, and after a rebuild are %q", before, after)
	}
}

// waitWhileMoving waits for work of any length, as long as its progress keeps changing.
func waitWhileMoving(t testing.TB, what string, check func() (progress int, done bool)) {
	t.Helper()
	for last, done := check(); !done; {
		harness.Eventually(t, "progress in "+what, func() bool {
			before := last
			last, done = check()
			return done || last != before
		})
	}
}

// request returns the status and the body of the reply. Headers alternate names and values.
func request(t testing.TB, method, url, body string, headers ...string) (int, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(text)
}

// start runs Basalt until its wallets are being served, and returns its base URL too.
func (s *site) start() (*harness.Process, string) {
	p := s.Start()
	p.WaitLog("syncing wallets")
	return p, p.WebURL()
}
