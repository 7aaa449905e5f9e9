package wallets

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/sha3"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

const streamsSecret = "the-streams-secret"

var consumerKey = []byte("what the consumer checks against")

// mirror is a consumer written from the manual alone: it checks signatures, skips ids that it has
// seen, and keeps a copy of each wallet from the messages, which is right only if they are in order.
type mirror struct {
	t *testing.T

	mu       sync.Mutex
	down     bool
	refusals int
	// onAccept is called once, between the storing of a message and the reply to it.
	onAccept func()
	seen     map[string]int
	actions  map[string]string // id to "wallet id amount"
	signals  map[string]bool
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The sender was killed.
	}
	id, mac := r.Header.Get("webhook-id"), hmac.New(sha256.New, consumerKey)
	fmt.Fprintf(mac, "%s.%s.%s", id, r.Header.Get("webhook-timestamp"), body)
	if r.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
		m.t.Errorf("message %s has a bad signature", id)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.down {
		m.refusals++
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if m.seen[id]++; m.seen[id] == 1 {
		m.apply(body)
	}
	if m.onAccept != nil {
		m.onAccept()
		m.onAccept = nil
	}
}

func (m *mirror) apply(body []byte) {
	var message struct {
		Type string
		Data json.RawMessage
	}
	var data struct {
		Actions []struct{ ID, Wallet, Amount string }
		Removed []string
		Signals []struct{ ID, Change string }
	}
	if json.Unmarshal(body, &message) != nil || message.Type != "wallet.status" && json.Unmarshal(message.Data, &data) != nil {
		m.t.Errorf("cannot read %.200s", body)
	}
	for _, id := range data.Removed {
		delete(m.actions, id)
	}
	for _, a := range data.Actions {
		m.actions[a.ID] = a.Wallet + " " + a.ID + " " + a.Amount
	}
	for _, s := range data.Signals {
		if m.signals[s.ID] != (s.Change != "new") {
			m.t.Errorf("signal %s is %s, out of turn", s.ID, s.Change)
		}
		m.signals[s.ID] = true
		if s.Change == "withdrawn" {
			delete(m.signals, s.ID)
		}
	}
}

func (m *mirror) with(use func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	use()
}

// announce posts a signed Moralis delivery that names wallets.
func (s *site) announce(base string, addresses []string) {
	var txs []string
	for _, address := range append(slices.Clone(addresses), s.world.Address(999)) {
		txs = append(txs, fmt.Sprintf(`{"fromAddress":%q}`, address))
	}
	body := fmt.Sprintf(`{"confirmed":false,"chainId":"0x1","block":{"number":"%d"},"txs":[%s]}`, s.world.Head(), strings.Join(txs, ","))
	hash := sha3.NewLegacyKeccak256()
	hash.Write([]byte(body + streamsSecret))
	status, reply := request(s.t, "POST", base+"/webhooks/moralis", body, "x-signature", fmt.Sprintf("0x%x", hash.Sum(nil)))
	if want := fmt.Sprintf(`{"queued":%d}`, len(addresses)); status != 200 || strings.TrimSpace(reply) != want {
		s.t.Fatalf("the webhook got %d %s, want %s", status, reply, want)
	}
}

func TestFromWebhookToConsumerThroughKillsAndAnOutage(t *testing.T) {
	t.Parallel()
	m := &mirror{t: t, seen: map[string]int{}, actions: map[string]string{}, signals: map[string]bool{}}
	consumer := httptest.NewServer(m)
	t.Cleanup(consumer.Close)
	// The sweep skips every wallet, so whatever arrives after the first sync is the webhooks' doing.
	s := newSite(t, pgtest.URL(t), walletsim.Config{Seed: 7, Chain: "evm:1", TxPerWallet: 24, Span: 240}, "moralis",
		"takeover_after: 1s", "sweep: {skip_within: 1000000}", "moralis_streams: {secret: "+streamsSecret+"}",
		fmt.Sprintf(`consumers: [{name: mirror, url: %q, secret: whsec_%s, retry_delay: 20ms}]`, consumer.URL, base64.StdEncoding.EncodeToString(consumerKey)))
	wallets := []string{s.world.Address(0), s.world.Address(1), s.world.Address(2)}
	slices.Sort(wallets)
	s.importWallets(len(wallets))
	indexed := func() bool {
		return !slices.ContainsFunc(wallets, func(w string) bool { return !slices.Equal(s.stored(w), s.truth(w)) })
	}
	p, base := s.start()
	p.Until("the first sync", indexed)

	for range harness.Rounds(1, 20) {
		// Killed after the 200, while the provider is being asked.
		s.world.SetHead(s.world.Head() + 120)
		lift, asked := s.world.Inject(walletsim.Fault{Dialect: "moralis", Match: "/history", Hang: true}), s.world.Requests("moralis")
		s.announce(base, wallets)
		p.Until("a fetch", func() bool { return s.world.Requests("moralis") > asked })
		p.Kill()
		lift()

		// The consumer is down, and indexing goes on, through a reorg.
		m.with(func() { m.down, m.refusals = true, 0 })
		p, base = s.start()
		p.Until("the announced blocks", indexed)
		s.world.Reorg(40)
		s.announce(base, wallets)
		s.announce(base, wallets)
		p.Until("the reorg and some refusals", func() (done bool) {
			m.with(func() { done = m.refusals >= 3 })
			return done && indexed()
		})

		// Killed after the consumer has stored a message, before it hears the reply.
		killed := p
		m.with(func() { m.down, m.onAccept = false, func() { killed.Kill() } })
		harness.Eventually(t, "the second kill", killed.Exited)
		p, base = s.start()
		p.Until("an empty outbox", func() bool { return harness.Value[int](s.db, `SELECT count(*) FROM signals.outbox`) == 0 })
	}
	if status, _ := request(t, "POST", base+"/webhooks/moralis", "{}", "x-signature", "0x00"); status != 401 {
		t.Errorf("a wrong signature got %d", status)
	}
	if log := p.Stop().Output(); strings.Contains(log, streamsSecret) {
		t.Errorf("the log has the secret:\n%s", log)
	}

	var want []string
	for _, wallet := range wallets {
		for _, line := range s.truth(wallet) {
			want = append(want, wallet+" "+line)
		}
	}
	m.with(func() {
		if got := slices.Sorted(maps.Values(m.actions)); !slices.Equal(got, want) {
			t.Errorf("the consumer has %d actions, and the chain %d:\n%q\n%q", len(got), len(want), got, want)
		}
		if got := slices.Sorted(maps.Keys(m.signals)); len(got) == 0 || !slices.Equal(got, harness.Column[string](s.db, `SELECT id FROM signals.signals ORDER BY 1`)) {
			t.Errorf("the consumer's %d signals are not the database's", len(got))
		}
		if slices.Max(slices.Collect(maps.Values(m.seen))) < 2 {
			t.Error("the message whose reply was lost did not come again under its id")
		}
	})
	s.expectRebuilt()
}
