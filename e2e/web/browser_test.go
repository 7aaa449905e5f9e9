package web

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// browser is one tab of a headless Chromium, driven over its DevTools protocol.
type browser struct {
	t       *testing.T
	conn    *websocket.Conn
	session string
	calls   int
	// complaints are the page's uncaught exceptions and the browser's errors about it.
	complaints []string
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	host := harness.New(t)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-port=0",
		"--user-data-dir=" + filepath.Join(host.Dir, "profile"),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	p := host.StartProgram(program, args...)
	t.Cleanup(func() { // a kill would leave its children behind
		p.Signal(syscall.SIGTERM)
		p.Wait()
	})
	conn, _, err := websocket.Dial(t.Context(), p.WaitLog(`listening on (ws://\S+)\n`)[1], nil) //nolint:bodyclose // the library owns it
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(64 << 20)
	t.Cleanup(func() { _ = conn.CloseNow() })
	b := &browser{t: t, conn: conn}
	target := decode[struct{ TargetID string }](t, b.call("Target.createTarget", `{"url":"about:blank"}`))
	b.session = decode[struct{ SessionID string }](t, b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target.TargetID))).SessionID
	b.call("Runtime.enable", "{}")
	b.call("Log.enable", "{}")
	b.resize(1280, 900)
	return b
}

func (b *browser) call(method, params string) string {
	b.t.Helper()
	b.calls++
	err := wsjson.Write(b.t.Context(), b.conn, struct {
		ID      int             `json:"id"`
		Session string          `json:"sessionId,omitempty"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
	}{b.calls, b.session, method, []byte(params)})
	for err == nil {
		var message struct {
			ID                    int
			Method                string
			Params, Result, Error json.RawMessage
		}
		switch err = wsjson.Read(b.t.Context(), b.conn, &message); {
		case message.Error != nil:
			b.t.Fatalf("%s: %s", method, message.Error)
		case message.ID == b.calls:
			return string(message.Result)
		case message.Method == "Runtime.exceptionThrown", message.Method == "Log.entryAdded":
			b.complaints = append(b.complaints, string(message.Params))
		}
	}
	b.t.Fatalf("%s: %v", method, err)
	return ""
}

func (b *browser) visit(url string) { b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url)) }

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height))
}

// holds runs JavaScript, in which $ finds an element and $$ all of them, and reports whether its value is true.
func (b *browser) holds(script string) bool {
	b.t.Helper()
	expression, _ := json.Marshal(`(($, $$) => Boolean(` + script + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`)
	reply := decode[struct{ Result struct{ Value bool } }](b.t, b.call("Runtime.evaluate", `{"expression":`+string(expression)+`}`))
	return reply.Result.Value
}

func (b *browser) await(script string) {
	b.t.Helper()
	harness.Eventually(b.t, script, func() bool { return b.holds(script) })
}

func (b *browser) want(script string) {
	b.t.Helper()
	if !b.holds(script) {
		b.t.Errorf("the page fails %s", script)
	}
}

// picture saves the page in both colour schemes to $BASALT_PICTURES, if that is set.
func (b *browser) picture(name string) {
	folder := os.Getenv("BASALT_PICTURES")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		b.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme))
		shot := decode[struct{ Data []byte }](b.t, b.call("Page.captureScreenshot", "{}"))
		if err := os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), shot.Data, 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
