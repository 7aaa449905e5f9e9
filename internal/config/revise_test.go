package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tuned loads a file, and changes all that an operator can.
func tuned(t *testing.T, content string, o Options) (Tuning, Options) {
	t.Helper()
	o.Path = filepath.Join(t.TempDir(), "c.yml")
	if o.Getenv == nil {
		o.Getenv = func(string) string { return "" }
	}
	if err := os.WriteFile(o.Path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
	filed, _, err := Load(o)
	if err != nil {
		t.Fatal(err)
	}
	running, err := filed.WithEndpoint(Endpoint{Name: "new", URL: "http://127.0.0.1:1/a-secret-key/"})
	if err != nil {
		t.Fatal(err)
	}
	running.Indexer.FetchWorkers = 12
	running.Indexer.FetchBatchSize = 10
	running.Network.Endpoints[0].MaxInFlight = 6
	running.Network.Endpoints[0].Disabled = true
	return Tuning{Filed: filed, Running: running}, o
}

func TestSavingIntoTheExampleKeepsEveryOtherLine(t *testing.T) {
	example, err := os.ReadFile("../../config.example.yml")
	if err != nil {
		t.Fatal(err)
	}
	tuning, o := tuned(t, string(example), Options{})
	r, err := tuning.Revise(o)
	if err == nil {
		err = r.Write()
	}
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(o.Path)
	kept := slices.DeleteFunc(slices.Collect(strings.Lines(string(saved))), func(line string) bool {
		return strings.HasPrefix(line, "  fetch_batch_size: 10") || strings.Contains(line, "disabled: true") || strings.Contains(line, `{name: "new"`)
	})
	want := strings.NewReplacer("max_in_flight: 8 #", "max_in_flight: 6 #", "fetch_workers: 0 ", "fetch_workers: 12 ").Replace(string(example))
	if strings.Join(kept, "") != want {
		t.Errorf("the file is now:\n%s", saved)
	}
	if now, _, err := Load(o); err != nil || len(Diff(now, tuning.Running)) > 0 || !(Tuning{r.Saved, tuning.Running}).IsZero() {
		t.Errorf("not all was saved (%v): %v", err, Diff(now, tuning.Running))
	}
	if info, _ := os.Stat(o.Path); info.Mode() != 0o640 || strings.Contains(fmt.Sprint(r.Diff, r.Changes), "a-secret-key") {
		t.Errorf("mode %v, and the difference %q", info.Mode(), r.Diff)
	}
}

func TestWhatAFlagOrAVariableOverridesIsNotSaved(t *testing.T) {
	tuning, o := tuned(t, "network: {endpoints: [{url: 'http://unused'}]}\nindexer: {fetch_workers: 1}\n", Options{
		RPC: []string{"http://127.0.0.1:2"}, Getenv: func(name string) string { return map[string]string{"INDEXER_FETCH_WORKERS": "2"}[name] },
	})
	r, err := tuning.Revise(o)
	if err != nil {
		t.Fatal(err)
	}
	skipped := strings.Join(r.Skipped, "\n")
	if fmt.Sprint(r.Changes) != "[{indexer.fetch_batch_size 50 → 10}]" || !strings.Contains(skipped, "INDEXER_FETCH_WORKERS") || strings.Count(skipped, "-rpc") != 3 {
		t.Errorf("changes %v; skipped:\n%s", r.Changes, skipped)
	}
	if after := (Tuning{r.Saved, tuning.Running}).Over(tuning.Filed); after.Indexer.FetchWorkers != 12 || len(after.Network.Endpoints) != 2 {
		t.Errorf("a reload would drop what was not saved: %+v", after)
	}
}

func TestASaveLeavesAFileThatItCannotEditExactly(t *testing.T) {
	tuning, o := tuned(t, "network:\n  endpoints:\n    - &first {name: a, url: 'http://a'}\n    - {<<: *first, name: b}\n", Options{})
	if _, err := tuning.Revise(o); err == nil || !strings.Contains(err.Error(), "would also change network.endpoints[b]") {
		t.Errorf("with shared keys: %v", err)
	}

	tuning, o = tuned(t, "network: {endpoints: [{url: 'http://a'}]}", Options{})
	r, err := tuning.Revise(o)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(o.Path, []byte("# Edited meanwhile."), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := r.Write(); err == nil || !strings.Contains(err.Error(), "changed meanwhile") {
		t.Errorf("after another's edit: %v", err)
	}
}

func TestADiffNamesItemsAndHidesSecrets(t *testing.T) {
	from := setup{file: `
network: {endpoints: [{url: "http://a/key-number-1"}, {name: b, url: "http://b", headers: {K: one}}, {url: "http://c"}]}
web: {token: token-one}`}.load(t)
	to := setup{file: `
network: {endpoints: [{name: b, url: "http://b", headers: {K: two}, rate_limit: 0.5}, {url: "http://a/key-number-2"}]}
indexer: {stall_timeout: 1m, keep: 30d}
web: {token: token-two}`}.load(t)
	want := []Change{
		{"network.endpoints[b].headers", changed}, {"network.endpoints[b].rate_limit", "0 → 0.5"}, {"network.endpoints[a].url", changed},
		{"network.endpoints[c]", removed}, {"network.endpoints", reordered},
		{"indexer.keep", "0 → 30d"}, {"indexer.stall_timeout", "5m0s → 1m0s"}, {"web.token", changed},
	}
	if got := Diff(from, to); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
