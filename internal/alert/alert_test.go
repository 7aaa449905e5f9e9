package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// play runs a problem through a script with a character for each second: x while it is there, n
// where it happens anew, and s while a reload hides it. It returns when each message came.
func play(kind monitor.ProblemKind, after time.Duration, script string) string {
	var es episodes
	var told []string
	var since time.Time
	began := time.Now()
	for second, step := range script {
		s := monitor.Status{At: began.Add(time.Duration(second) * time.Second)}
		switch {
		case step == 's':
			s.State = monitor.Starting
			since = time.Time{}
		case step == '.':
			since = time.Time{}
		case since.IsZero() || step == 'n':
			since = s.At
		}
		if !since.IsZero() {
			s.Problems = []monitor.Problem{{Kind: kind, Severity: kind.Severity(), Since: since, Text: fmt.Sprint("for ", second)}}
		}
		for _, m := range es.update(s, after) {
			told = append(told, fmt.Sprint(m.Status, " ", second))
		}
	}
	return strings.Join(told, ", ")
}

func TestOneMessageWhenAProblemHasLastedAndOneWhenItClears(t *testing.T) {
	x, gone := func(n int) string { return strings.Repeat("x", n) }, strings.Repeat(".", 20)
	for name, c := range map[string]struct {
		kind         monitor.ProblemKind
		script, want string
	}{
		"a blip":             {monitor.DatabaseAway, x(29) + gone, ""},
		"an outage":          {monitor.DatabaseAway, x(500) + gone, "firing 30, resolved 509"},
		"twice":              {monitor.NoNodes, x(40) + gone + x(40), "firing 30, resolved 49, firing 90"},
		"it comes and goes":  {monitor.NoNodes, strings.Repeat("xxxxx.....", 20) + gone, "firing 30, resolved 204"},
		"a slow reload":      {monitor.SinkDown, x(40) + strings.Repeat("s", 20) + x(40), "firing 30"},
		"a stall has lasted": {monitor.TipStalled, x(40), "firing 10"},
		"more dead letters":  {monitor.OpenDeadLetters, x(100) + "n" + x(99) + gone, "firing 30, firing 130, resolved 209"},
		"a warning":          {monitor.NodeFrozen, x(500) + gone, ""},
	} {
		if got := play(c.kind, 30*time.Second, c.script); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	for _, kind := range []monitor.ProblemKind{
		monitor.TipStalled, monitor.IndexingStalled, monitor.Lagging, monitor.NoNodes, monitor.DatabaseAway, monitor.DatabaseRefuses,
		monitor.OpenDeadLetters, monitor.Rewound, monitor.SinkDown, monitor.LongPause, monitor.DiskFilling,
	} {
		if got := play(kind, 0, ".xx."); got != "firing 1, resolved 3" {
			t.Errorf("%s: %q", kind, got)
		}
	}
}

func TestANodesWordsStayTextWithinEachServicesLimit(t *testing.T) {
	m := Message{Status: Firing, Host: "db1", Problem: monitor.Problem{Text: "<!channel> @everyone [a](b) & `x_y` " + strings.Repeat("<😀", 2000)}}
	var slack struct {
		Text   string
		Mrkdwn *bool
	}
	body, _ := m.encode(config.FormatSlack)
	if err := json.Unmarshal(body, &slack); err != nil || *slack.Mrkdwn || strings.ContainsAny(slack.Text, "<>") ||
		!strings.Contains(slack.Text, "&lt;!channel&gt; @everyone [a](b) &amp; ") || len(utf16.Encode([]rune(slack.Text))) > 4000 {
		t.Errorf("%v: %.300s", err, body)
	}
	var discord struct{ Content string }
	body, _ = m.encode(config.FormatDiscord)
	if err := json.Unmarshal(body, &discord); err != nil || !strings.Contains(string(body), `"allowed_mentions":{"parse":[]}`) ||
		!strings.Contains(discord.Content, "\\[a](b) & \\`x\\_y\\`") || len(utf16.Encode([]rune(discord.Content))) > 2000 {
		t.Errorf("%v: %.300s", err, body)
	}
}

// pager is a receiver that answers with the given statuses, and then with 200.
type pager struct {
	*httptest.Server
	mu       sync.Mutex
	statuses []int
	got      []string
}

func newPager(t *testing.T, statuses ...int) *pager {
	p := &pager{statuses: statuses}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m Message
		_ = json.NewDecoder(r.Body).Decode(&m)
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.statuses) > 0 {
			w.Header().Set("Retry-After", "40")
			http.Error(w, "no such hook as "+r.URL.Path, p.statuses[0])
			p.statuses = p.statuses[1:]
			return
		}
		p.got = append(p.got, strings.TrimSpace(fmt.Sprint(r.Method, " ", m.Status, " ", m.Kind)))
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *pager) want(t *testing.T, got ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Equal(p.got, got) {
		t.Errorf("it got %q, want %q", p.got, got)
	}
}

// rig is an alerter that looks only when told to.
type rig struct {
	*Alerter
	t      *testing.T
	status monitor.Status
}

func newRig(t *testing.T, memory string, settings config.Alerts) *rig {
	r := &rig{t: t, status: monitor.Status{At: time.Now()}}
	r.Alerter = New(Options{
		Status: func(context.Context) (monitor.Status, error) { return r.status, nil }, Log: slog.New(slog.NewTextHandler(io.Discard, nil)), MemoryFile: memory,
	})
	r.configure(settings)
	return r
}

func (r *rig) configure(settings config.Alerts) {
	if err := r.Configure(settings); err != nil {
		r.t.Fatal(err)
	}
}

// see shows it those problems a minute later, and waits for what it sends.
func (r *rig) see(kinds ...monitor.ProblemKind) {
	r.status.At = r.status.At.Add(time.Minute)
	r.status.Problems = nil
	for _, kind := range kinds {
		r.status.Problems = append(r.status.Problems, monitor.Problem{Kind: kind, Severity: kind.Severity(), Since: r.status.At})
	}
	var sends sync.WaitGroup
	r.look(r.t.Context(), &sends)
	sends.Wait()
}

func to(pagers ...*pager) (settings config.Alerts) {
	for _, p := range pagers {
		settings.Webhooks = append(settings.Webhooks, config.AlertWebhook{URL: p.URL + "/s3cret-key"})
	}
	return settings
}

func memoryFile(t *testing.T) string { return filepath.Join(t.TempDir(), "data", "alerts.json") }

func TestAWebhookThatIsAwayGetsItsMessagesLaterInOrder(t *testing.T) {
	t.Parallel()
	busy, gone, sound := newPager(t, 429), newPager(t, 404), newPager(t)
	r := newRig(t, memoryFile(t), to(busy, gone, sound))
	r.see(monitor.NoNodes)
	if found := fmt.Sprint(r.Problems()); strings.Count(found, "no such hook") != 2 || strings.Contains(found, "s3cret") {
		t.Errorf("the problems are %s", found)
	}
	r.see()
	busy.want(t)
	if wait := time.Until(r.webhooks[0].dueAt); wait < 10*time.Second {
		t.Errorf("Retry-After was 40 s, and it waits %v", wait)
	}
	r.webhooks[0].dueAt = time.Time{}
	r.see()
	busy.want(t, "POST firing no_nodes", "POST resolved no_nodes")
	gone.want(t, "POST resolved no_nodes")
	sound.want(t, "POST firing no_nodes", "POST resolved no_nodes")
	if found := r.Problems(); len(found) > 0 {
		t.Errorf("the problems are %q", found)
	}
}

func TestNewSettingsRepeatNothingAndTellANewWebhook(t *testing.T) {
	t.Parallel()
	kept, dropped, added := newPager(t), newPager(t), newPager(t)
	r := newRig(t, memoryFile(t), to(kept, dropped))
	r.see(monitor.NoNodes)
	if r.Configure(config.Alerts{Webhooks: []config.AlertWebhook{{URL: "nonsense"}}}) == nil {
		t.Error("a bad URL was taken")
	}
	r.configure(to(added, kept))
	r.see(monitor.NoNodes)
	r.see()
	kept.want(t, "POST firing no_nodes", "POST resolved no_nodes")
	added.want(t, "POST firing no_nodes", "POST resolved no_nodes")
	dropped.want(t, "POST firing no_nodes")
}

func TestARestartRepeatsNoAlertAndLosesNone(t *testing.T) {
	t.Parallel()
	memory := memoryFile(t)
	p := newPager(t, 503)
	undelivered := newRig(t, memory, to(p))
	undelivered.see(monitor.OpenDeadLetters)
	undelivered.see(monitor.OpenDeadLetters)

	delivered := newRig(t, memory, to(p))
	delivered.see(monitor.OpenDeadLetters)
	delivered.see(monitor.OpenDeadLetters)
	p.want(t, "POST firing dead_letters")

	restarted := newRig(t, memory, to(p))
	restarted.status.State = monitor.Starting
	restarted.see()
	restarted.see()
	restarted.status.State = monitor.Following
	restarted.see(monitor.OpenDeadLetters)
	p.want(t, "POST firing dead_letters")
	restarted.see()
	p.want(t, "POST firing dead_letters", "POST resolved dead_letters")
}

func TestAnAllClearThatWasNotDeliveredComesAfterARestart(t *testing.T) {
	t.Parallel()
	memory := memoryFile(t)
	p := newPager(t)
	r := newRig(t, memory, to(p))
	r.see(monitor.NoNodes)
	r.see(monitor.NoNodes)
	p.mu.Lock()
	p.statuses = []int{503}
	p.mu.Unlock()
	r.see()

	for range 2 {
		restarted := newRig(t, memory, to(p))
		for range 3 {
			restarted.see()
		}
		p.want(t, "POST firing no_nodes", "POST resolved no_nodes")
	}
}

func TestTheHeartbeatStopsWhileSomethingIsWrong(t *testing.T) {
	t.Parallel()
	p := newPager(t)
	r := newRig(t, memoryFile(t), config.Alerts{Heartbeat: config.Heartbeat{URL: p.URL, Interval: time.Hour}})
	r.see(monitor.DatabaseAway)
	p.want(t)
	r.see(monitor.NodeFrozen)
	r.see()
	p.want(t, "GET")
}

func TestAWebhookThatIsAwayKeepsTheNewestHundred(t *testing.T) {
	w := webhook{receiver: &receiver{}}
	for i := range 101 {
		w.enqueue([]Message{{At: time.Unix(int64(i), 0)}})
	}
	if len(w.queue) != 100 || w.queue[0].At.Unix() != 1 {
		t.Errorf("%d are kept, from number %d", len(w.queue), w.queue[0].At.Unix())
	}
}
