// Package install tries each way of installing Basalt. `make check-install` runs it.
package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	out, err := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "-"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// built returns the one file in dist/ that matches pattern.
func built(t *testing.T, pattern string) string {
	t.Helper()
	dist := os.Getenv("BASALT_DIST")
	if dist == "" {
		t.Skip("run by make check-install")
	}
	files, _ := filepath.Glob(filepath.Join(dist, pattern))
	if len(files) != 1 {
		t.Fatalf("%s matches %q", pattern, files)
	}
	return files[0]
}

func TestChecksums(t *testing.T) {
	sh(t, `cd "$(dirname "$1")" && sha256sum -c SHA256SUMS && [ "$(ls | wc -l)" = "$(($(wc -l <SHA256SUMS) + 1))" ]`, built(t, "SHA256SUMS"))
}

func TestArchive(t *testing.T) {
	dir := harness.New(t).Dir
	sh(t, `tar -xzf "$1" -C "$2" --strip-components 1`, built(t, "*_linux_"+runtime.GOARCH+".tar.gz"), dir)
	if out, err := exec.Command("ldd", dir+"/basalt").CombinedOutput(); err == nil {
		t.Errorf("the binary is not static:\n%s", out)
	}
	use(t, dir+"/basalt")
}

func TestGoInstall(t *testing.T) {
	built(t, "SHA256SUMS")
	dir := harness.New(t).Dir
	sh(t, `git -c 'safe.directory=*' clone -q "file://$1" "$2/clone" && GOBIN=$2 go -C "$2/clone" install ./cmd/basalt && rm -rf "$2/clone"`, harness.Root(t), dir)
	use(t, dir+"/basalt")
}

func TestDeb(t *testing.T) {
	deb := built(t, "*_"+runtime.GOARCH+".deb")
	if os.Geteuid() != 0 {
		t.Skip("installing a package takes root")
	}
	if _, err := os.Stat("/etc/basalt"); err == nil {
		t.Skip("this machine has the package or its config already, and the test would purge them")
	}
	t.Cleanup(func() { sh(t, "dpkg --purge basalt && [ ! -e /etc/basalt ]") })
	sh(t, `dpkg -i "$1"`, deb)
	use(t, "/usr/bin/basalt")

	sh(t, "cd /etc/basalt && runuser -u basalt -- basalt config check | grep lava-mainnet-1")
	if _, err := exec.LookPath("systemd-analyze"); err == nil {
		if faults := sh(t, "systemd-analyze verify basalt.service basalt@testnet.service basalt-postgres.service 2>&1 | { grep basalt || true; }"); faults != "" {
			t.Error(faults)
		}
	}
	for typed, want := range map[string]string{"de": "dead demo", "config c": "check", "config check -js": "-json", "-rpc x -headl": "-headless"} {
		got := sh(t, `. /usr/share/bash-completion/completions/basalt
			COMP_WORDS=(basalt $1) && COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) && _basalt basalt && echo "${COMPREPLY[*]}"`, typed)
		if got != want {
			t.Errorf("basalt %s completes to %q, want %q", typed, got, want)
		}
	}
}

// use runs the demo and indexes a node from an empty folder: as this user and, under root, as an ordinary one too.
func use(t *testing.T, binary string) {
	users := []string{sh(t, "id -un")}
	if os.Geteuid() == 0 {
		users = append(users, "nobody")
	}
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 300})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	payments := 0
	for height := range int64(300) {
		payments += len(chain.Payments(height + 1))
	}
	for _, user := range users {
		t.Run(user, func(t *testing.T) {
			b := harness.New(t)
			sh(t, `chown "$1:" "$2"`, user, b.Dir)
			run := func(args ...string) string {
				t.Helper()
				args = append([]string{binary}, args...)
				if user != users[0] {
					args = append([]string{"runuser", "-m", "-u", user, "--"}, args...)
				}
				result := b.StartProgram(args[0], args[1:]...).Wait()
				if result.Code != 0 {
					t.Fatalf("%q: exit code %d", args, result.Code)
				}
				return strings.TrimSpace(result.Stdout)
			}
			var stamp struct{ Commit string }
			if err := json.Unmarshal([]byte(run("version", "-json")), &stamp); err != nil || len(stamp.Commit) != 40 {
				t.Errorf("version: %+v, %v", stamp, err)
			}
			run("demo", "-headless", "-blocks", "300")
			run("-rpc", node.URL(), "-to", "300")
			got := run("sql", "--", "-Atc", "SELECT count(*), (SELECT count(*) > 0 FROM chain_daily) FROM relay_payments")
			if want := fmt.Sprint(payments, "|t"); got != want {
				t.Errorf("payments and the shipped view: %s, want %s", got, want)
			}
		})
	}
}
