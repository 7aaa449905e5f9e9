package logs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/slogtest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestHandlerKeepsTheRulesOfSlog(t *testing.T) {
	var out *bytes.Buffer
	var l *Log
	slogtest.Run(t, func(*testing.T) slog.Handler {
		out = new(bytes.Buffer)
		l = New(Options{Output: out})
		return l.Logger.Handler()
	}, func(t *testing.T) map[string]any {
		l.Close()
		var record map[string]any
		if err := json.Unmarshal(out.Bytes(), &record); err != nil {
			t.Fatal(err)
		}
		return record
	})
}

func TestSecretsReachNeitherOutputNorRing(t *testing.T) {
	const secret = `hunter"2 /é&<@`
	for _, format := range []string{"text", "json"} {
		var out bytes.Buffer
		l := New(Options{Format: format, Output: &out, Secrets: []string{secret}})
		u := url.URL{Scheme: "https", User: url.UserPassword("me", secret), Host: "node", Path: "/" + secret,
			RawQuery: url.Values{"key": {secret}}.Encode()}
		l.Logger.With("base", secret).WithGroup("g").Error("failed with "+secret,
			"err", fmt.Errorf("get %q: %w", secret, errors.New(u.String())),
			"bytes", []byte(secret), "struct", struct{ Key string }{secret},
			slog.Group("nested", "url", &u))
		l.Close()

		for _, got := range []string{out.String(), fmt.Sprint(l.Ring.After(0))} {
			if strings.Contains(got, "hunter") || !strings.Contains(got, "failed with ***") {
				t.Errorf("%s: %s", format, got)
			}
		}
	}
}

func TestRingKeepsTheLatestLinesAtTheLevel(t *testing.T) {
	l := New(Options{Output: io.Discard, Level: slog.LevelInfo})
	defer l.Close()
	for i := range ringLines + 5 {
		l.Logger.Debug("left out")
		l.Logger.WithGroup("batch").Info("stored", "n", i, "why", "two words")
	}
	lines := l.Ring.After(0)
	if len(lines) != ringLines || lines[0].Seq != 6 {
		t.Fatalf("%d lines from %d", len(lines), lines[0].Seq)
	}
	if got := fmt.Sprint(lines[0].Fields); got != `[batch.n=5 batch.why="two words"]` {
		t.Errorf("fields: %s", got)
	}
	if got := l.Ring.After(ringLines + 4); len(got) != 1 || got[0].Seq != ringLines+5 {
		t.Errorf("after the last but one: %v", got)
	}
}

func TestAStalledOutputHoldsUpNothing(t *testing.T) {
	unread, terminal := io.Pipe()
	l := New(Options{Format: "text", Output: terminal})
	for range 3 * maxQueuedBytes / 1000 {
		l.Logger.Info(strings.Repeat("x", 1000))
	}
	path := filepath.Join(t.TempDir(), "new", "basalt.log")
	if err := l.ToFile(path); err != nil {
		t.Fatal(err)
	}
	l.Logger.Info("carried on")

	read := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(unread)
		read <- all
	}()
	l.out.close(1 << 62)
	_ = terminal.Close()
	if all := <-read; !bytes.Contains(all, []byte("log lines were dropped")) {
		t.Error("the drop was not reported")
	}
	if got, _ := os.ReadFile(path); !bytes.Contains(got, []byte("carried on")) {
		t.Errorf("file: %q", got)
	}
}

func TestFilesStayBoundedWhenShared(t *testing.T) {
	path := filepath.Join(t.TempDir(), "basalt.log")
	var writers [2]*rotating
	for i := range writers {
		w, err := openRotating(path, 100)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = w.Close() }()
		writers[i] = w
	}
	for i := range 25 {
		if _, err := fmt.Fprintf(writers[i%2], "line %04d\n", i); err != nil {
			t.Fatal(err)
		}
	}
	older, _ := os.ReadFile(path + ".1")
	newer, _ := os.ReadFile(path)
	if len(older) != 100 || !bytes.HasPrefix(older, []byte("line 0010")) || len(newer) != 50 {
		t.Errorf("older %q, newer %q", older, newer)
	}
}
