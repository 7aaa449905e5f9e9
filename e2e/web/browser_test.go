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
		"--ignore-certificate-errors", "--user-data-dir=" + filepath.Join(host.Dir, "profile"),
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
	result, refusal := b.try(method, params)
	if refusal != "" {
		b.t.Fatalf("%s: %s", method, refusal)
	}
	return result
}

// try returns the result of a call, or else the browser's refusal.
func (b *browser) try(method, params string) (result, refusal string) {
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
		err = wsjson.Read(b.t.Context(), b.conn, &message)
		switch {
		case message.ID == b.calls:
			return string(message.Result), string(message.Error)
		case message.Method == "Runtime.exceptionThrown", message.Method == "Log.entryAdded":
			b.complaints = append(b.complaints, string(message.Params))
		}
	}
	b.t.Fatalf("%s: %v", method, err)
	return "", ""
}

func (b *browser) visit(url string) { b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url)) }

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height))
}

// holds runs JavaScript, in which $ finds an element and $$ all of them, and reports whether its value is true.
// Nothing holds while one page gives way to the next.
func (b *browser) holds(script string) bool {
	b.t.Helper()
	expression, _ := json.Marshal(`(($, $$) => Boolean(` + script + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`)
	result, refusal := b.try("Runtime.evaluate", `{"expression":`+string(expression)+`}`)
	if refusal != "" {
		b.t.Logf("%s: %s", script, refusal)
		return false
	}
	return decode[struct{ Result struct{ Value bool } }](b.t, result).Result.Value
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

// press presses a key, given by its name and its code.
func (b *browser) press(key string, code int) {
	typed := ""
	if key == "Enter" {
		typed = "\r"
	}
	b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type":"keyDown","key":%q,"windowsVirtualKeyCode":%d,"text":%q}`, key, code, typed))
	b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type":"keyUp","key":%q,"windowsVirtualKeyCode":%d}`, key, code))
}

// tap presses the screen in the middle of an element, and so hits whatever is on top there.
func (b *browser) tap(selector string) {
	b.t.Helper()
	expression, _ := json.Marshal(fmt.Sprintf(`(node => (node.scrollIntoView({block: "center"}), node.getBoundingClientRect().toJSON()))(document.querySelector(%q))`, selector))
	box := decode[struct {
		Result struct {
			Value struct{ X, Y, Width, Height float64 }
		}
	}](b.t, b.call("Runtime.evaluate", `{"returnByValue":true,"expression":`+string(expression)+`}`)).Result.Value
	for _, step := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", fmt.Sprintf(`{"type":%q,"x":%f,"y":%f,"button":"left","clickCount":1}`, step, box.X+box.Width/2, box.Y+box.Height/2))
	}
}

func (b *browser) useScheme(scheme string) {
	b.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme))
}

// faintTexts lists the visible texts whose contrast is under 4.5, with the header's pill in every tone.
const faintTexts = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colours => {
		for (const colour of colours) (canvas.fillStyle = colour), canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = node => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : ["white"];
	const faint = node => {
		const [back, ink] = [luminance(behind(node)), luminance([getComputedStyle(node).color])];
		return Math.max(back / ink, ink / back) < 4.5 ? [node.textContent + " " + node.dataset.tone] : [];
	};
	const pill = document.querySelector("header .pill");
	const texts = [...document.querySelectorAll("body *")].filter(node => node.checkVisibility() && node.firstChild?.nodeValue?.trim());
	return [...texts.flatMap(faint), ...["good", "accent", "warn", "bad", "violet", "dim"].flatMap(tone => (pill.dataset.tone = tone, faint(pill)))];
})()`

func (b *browser) wantContrast() {
	b.t.Helper()
	expression, _ := json.Marshal(`(tone => [` + faintTexts + `, document.querySelector("header .pill").dataset.tone = tone][0])(document.querySelector("header .pill").dataset.tone)`)
	for _, scheme := range []string{"dark", "light"} {
		b.useScheme(scheme)
		reply := b.call("Runtime.evaluate", `{"returnByValue":true,"expression":`+string(expression)+`}`)
		if faint := decode[struct{ Result struct{ Value []string } }](b.t, reply).Result.Value; faint == nil || len(faint) > 0 {
			b.t.Errorf("too faint in %s mode: %s", scheme, reply)
		}
	}
}

// picture saves the page in both colour schemes to $BASALT_PICTURES, if that is set.
func (b *browser) picture(name string) {
	folder := os.Getenv("BASALT_PICTURES")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		b.useScheme(scheme)
		shot := decode[struct{ Data []byte }](b.t, b.call("Page.captureScreenshot", "{}"))
		if err := os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), shot.Data, 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
