package feed_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func get(t testing.TB, url string) string {
	reply, err := http.Get(url)
	must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(t, err)
	return string(body)
}

func TestNATSWithTLSAndAPassword(t *testing.T) {
	s := newSite(t, 100)
	certificate(t, s.Basalt)
	b := startBroker(t, fmt.Sprintf("tls {cert_file: \"%s/cert.pem\", key_file: \"%[1]s/key.pem\"}\nauthorization {user: app, password: right-password}", s.Dir),
		nats.RootCAs(s.Dir+"/cert.pem"), nats.UserInfo("app", "right-password"))
	sink := func(password string) string {
		return fmt.Sprintf("name: bus, url: %q, ca_file: cert.pem, user: app, password: %s", b.url(), password)
	}

	s.use(sink("wrong-password"))
	p := s.Start()
	p.WaitLog("sink bus is down.*Authorization Violation")
	p.Until("indexing to end all the same", func() bool { return s.db.Covered(payments) == 100 && s.db.Covered("transfers") == 100 })
	p.Until("the lag", func() bool {
		return strings.Contains(get(t, p.WebURL()+"/metrics"), `basalt_sink_lag_heights{sink="bus"} 200`)
	})
	shown := get(t, p.WebURL()+"/metrics") + get(t, p.WebURL()+"/api/monitor/snapshot") + s.MustRun("sink", "list").Stdout + p.Stop().Output()
	wantText(t, shown, `basalt_sink_up{sink="bus"} 0`, `kind="sink_down"`, "200 heights")
	if strings.Contains(shown, "wrong-password") {
		t.Error("the password is shown")
	}

	s.use(sink("right-password"))
	s.indexToTip()
	m := newMirror(t)
	sent := b.read("BASALT", 0)
	for _, each := range sent {
		m.apply(string(each.Data))
		wantText(t, each.Subject, "basalt.table."+decode[message](t, string(each.Data)).Table)
	}
	m.wantEqual(s.db)

	// A lost position repeats every message, and the server knows them by their ids. A rewind is no repeat.
	s.db.Exec("UPDATE app.indexer_sinks SET position = 0")
	s.indexToTip()
	if repeats := len(b.read("BASALT", len(sent))); repeats > 0 {
		t.Errorf("%d repeats were stored", repeats)
	}
	wantText(t, s.MustRun("sink", "rewind", "bus").Stdout, "bus has 200 heights to get")
	s.indexToTip()
	if again := len(b.read("BASALT", len(sent))); again != len(sent) {
		t.Errorf("a rewind sent %d of %d messages", again, len(sent))
	}
	s.MustRun("sink", "rewind", "bus")
	s.MustRun("sink", "skip", "bus")
	wantText(t, s.MustRun("sink", "list").Stdout, "up to date")
}

func TestWhatAStreamRefusesIsADeadLetter(t *testing.T) {
	s := newSite(t, 30)
	b := startBroker(t, "")
	limit := func(bytes int32) {
		b.with(func(streams jetstream.JetStream) {
			_, err := streams.CreateOrUpdateStream(t.Context(), jetstream.StreamConfig{Name: "MINE", Subjects: []string{"lava.>"}, MaxMsgSize: bytes})
			must(t, err)
		})
	}
	limit(1000)
	s.use(fmt.Sprintf("name: bus, url: %q, topic: lava", b.url()))
	s.indexToTip()
	wantText(t, s.MustRun("dead", "list").Stdout, "sink_message", "to bus", "max_msg_size")

	limit(-1)
	s.MustRun("dead", "retry", "sink_message")
	s.indexToTip()
	wantText(t, s.MustRun("dead", "list").Stdout, "No dead letters")
	m := newMirror(t)
	for _, each := range b.read("MINE", 0) {
		m.apply(string(each.Data))
	}
	m.wantEqual(s.db)
}

func TestWalletMessagesReachNATS(t *testing.T) {
	t.Parallel()
	b := startBroker(t, "")
	world := walletsim.New(walletsim.Config{Seed: 1, Chain: "evm:1", Wallets: 1})
	provider := httptest.NewServer(world)
	t.Cleanup(provider.Close)
	host := harness.New(t)
	host.UseDatabase(pgtest.URL(t))
	host.Configure(fmt.Sprintf(`wallets: {prices: [], providers: [{type: etherscan, url: "%s/etherscan", chains: ["evm:1"]}]}`, provider.URL),
		fmt.Sprintf("sinks: [{name: bus, url: %q, wallets: true, tables: none}]", b.url()))
	host.MustRun("wallet", "add", world.Address(0), "-chain", "evm:1")

	var subjects []string
	host.Start().Until("the wallet's status", func() bool {
		for _, each := range b.read("BASALT", len(subjects)) {
			subjects = append(subjects, each.Subject)
			wantText(t, string(each.Data), world.Address(0))
		}
		return slices.Contains(subjects, "basalt.wallet.status")
	})
	if !slices.Equal(subjects[:2], []string{"basalt.wallet.actions", "basalt.wallet.signals"}) {
		t.Errorf("the subjects are %q", subjects)
	}
}
