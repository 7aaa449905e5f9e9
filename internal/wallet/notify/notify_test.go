package notify_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

var (
	alice = wallettest.Wallet(1)
	key   = []byte("a signing key for the tests only")
	move  = wallettest.Move
)

// consumer records what it accepts, a line a message.
type consumer struct {
	config.Consumer
	status atomic.Int32

	mu      sync.Mutex
	lines   []string
	refused []string // ids
	ids     []string
}

func newConsumer(t *testing.T, name string) *consumer {
	c := &consumer{}
	c.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id, status := r.Header.Get("webhook-id"), int(c.status.Load())
		if r.Header.Get("webhook-signature") != sink.Sign(key, id, r.Header.Get("webhook-timestamp"), body) {
			t.Errorf("message %s is not signed", id)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if status == http.StatusNoContent {
			c.lines, c.ids = append(c.lines, summary(t, body)), append(c.ids, id)
		} else {
			c.refused = append(c.refused, id)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	c.Consumer = config.Consumer{
		Name: name, URL: server.URL + "/hook?key=url-secret", Secret: "whsec_" + base64.StdEncoding.EncodeToString(key),
		Timeout: time.Minute, Attempts: 2, RetryDelay: time.Millisecond, Workers: 2,
	}
	return c
}

func summary(t *testing.T, body []byte) string {
	var m notify.Message[struct {
		Actions json.RawMessage
		Removed []string
		Signals []store.SignalChange
		State   string
	}]
	if err := json.Unmarshal(body, &m); err != nil {
		t.Error(err)
	}
	switch m.Type {
	case "wallet.actions":
		var actions []store.Action
		if err := json.Unmarshal(m.Data.Actions, &actions); err != nil || len(actions) == 0 {
			return fmt.Sprint("removed ", len(m.Data.Removed))
		}
		if !slices.IsSortedFunc(actions, func(a, b store.Action) int { return int(a.Block - b.Block) }) {
			t.Error("a batch is not in block order")
		}
		return fmt.Sprintf("%d actions from %d", len(actions), actions[0].Block)
	case "wallet.signals":
		if len(m.Data.Signals) > 3 {
			return fmt.Sprint(len(m.Data.Signals), " signals")
		}
		var changes []string
		for _, s := range m.Data.Signals {
			changes = append(changes, fmt.Sprint(s.Change, " ", s.Type, " ", s.Block))
		}
		return strings.Join(changes, ", ")
	}
	return m.Type + " " + m.Data.State
}

// expect checks the messages accepted since it was last called.
func (c *consumer) expect(t *testing.T, want ...string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Equal(c.lines, want) {
		t.Fatalf("%s got %q, want %q", c.Name, c.lines, want)
	}
	c.lines = nil
}

func rigFor(t *testing.T, consumers ...*consumer) *wallettest.Rig {
	return wallettest.New(t, func(cfg *config.Wallets) {
		for _, c := range consumers {
			cfg.Consumers = append(cfg.Consumers, c.Consumer)
		}
	})
}

func TestConsumersHearOfEveryChangeAndNothingElse(t *testing.T) {
	t.Parallel()
	app := newConsumer(t, "app")
	r := rigFor(t, app)
	buy := move(alice, 980, "buy", "A", 10)
	r.Chain.Append(buy, move(alice, 990, "sale", "A", -1), move(alice, 995, "gift", "B", 1))
	r.Track(alice)
	r.Run()
	r.Settle()
	app.expect(t, "3 actions from 980", "new BUY 980, new SELL 990, new BUY 995", "wallet.status synced")

	r.Refresh(alice)
	r.Rebuild()
	r.Settle()
	app.expect(t)

	r.Chain.Edit(func(c *wallettest.Chain) { c.Actions = []wallet.Action{buy, move(alice, 990, "sale", "A", -2)} })
	r.Refresh(alice)
	app.expect(t, "removed 1", "1 actions from 990", "changed SELL 990", "withdrawn BUY 995", "wallet.status synced")

	r.Must(r.Remove(t.Context(), alice))
	r.Settle()
	app.expect(t, "withdrawn BUY 980, withdrawn SELL 990", "wallet.status removed")
}

func TestLargeHistoriesComeInBatches(t *testing.T) {
	t.Parallel()
	app := newConsumer(t, "app")
	r := rigFor(t, app)
	for n := range int64(1100) {
		r.Chain.Append(move(alice, 1000-n/100, fmt.Sprint(n), "A", 1))
	}
	r.Track(alice)
	r.Run()
	r.Settle()
	app.expect(t, "500 actions from 990", "500 actions from 995", "100 actions from 1000",
		"500 signals", "500 signals", "100 signals", "wallet.status synced")
}

func TestDeadConsumerHoldsUpNobodyAndLosesNothing(t *testing.T) {
	t.Parallel()
	well, down := newConsumer(t, "well"), newConsumer(t, "down")
	down.status.Store(http.StatusFound)
	r := rigFor(t, well, down)
	r.Chain.Append(move(alice, 980, "buy", "A", 10))
	r.Track(alice)
	r.Run()
	r.Settle()
	well.expect(t, "1 actions from 980", "new BUY 980", "wallet.status synced")
	dead, err := r.Jobs.ListDead(t.Context())
	if err != nil || len(dead) != 1 || dead[0].Attempts != 2 || !strings.HasSuffix(dead[0].Reason, "answered 302 Found") {
		t.Fatalf("dead letters are %+v, %v", dead, err)
	}

	// A dismissal drops the refused message alone, and the next one dies in its turn.
	_, err = r.Jobs.DismissDead(t.Context(), r.DeadJobs()...)
	r.Must(err)
	r.Settle()
	down.status.Store(http.StatusNoContent)
	_, err = r.Jobs.RetryDead(t.Context(), r.DeadJobs()...)
	r.Must(err)
	r.Settle()
	down.expect(t, "new BUY 980", "wallet.status synced")
	if want := []string{well.ids[0], well.ids[0], well.ids[1], well.ids[1]}; !slices.Equal(down.refused, want) || down.ids[0] != well.ids[1] {
		t.Errorf("ids changed between attempts: refused %q, then accepted %q", down.refused, down.ids)
	}
	r.Expect(`SELECT count(*) FROM signals.outbox`, "(0)")
}

func TestReasonsKeepTheURLSecret(t *testing.T) {
	t.Parallel()
	slow := newConsumer(t, "slow")
	slow.Timeout = time.Nanosecond
	r := rigFor(t, slow)
	r.Track(alice)
	r.Run()
	r.Await(`SELECT errors::text LIKE '%did not answer%', errors::text LIKE '%url-secret%' FROM river_job WHERE state = 'cancelled'`, "(t,f)")
}
