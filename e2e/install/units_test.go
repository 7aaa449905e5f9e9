package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// statusOf is empty while the instance does not answer.
func statusOf(instance string) (status monitor.Status) {
	out, _ := exec.Command("basalt", "status", "-json", "-instance", instance).Output()
	_ = json.Unmarshal(out, &status)
	return status
}

func keepIndexing(t *testing.T, instances ...string) {
	t.Helper()
	for _, instance := range instances {
		before := statusOf(instance).Rates.BlocksTotal
		harness.Eventually(t, instance+" to store more", func() bool { return statusOf(instance).Rates.BlocksTotal > before+10 })
	}
}

// server returns the process id of the private PostgreSQL, and the unit that it is in.
func server(t *testing.T) (pid, unit string) {
	t.Helper()
	pid = sh(t, "head -n1 /var/lib/basalt/postgres/data/postmaster.pid")
	return pid, sh(t, `grep -o '[^/]*\.service' "/proc/$1/cgroup" | tail -n1`, pid)
}

// TestUnits changes the whole machine, so it runs only in the container of `make check-units`.
func TestUnits(t *testing.T) {
	deb := os.Getenv("BASALT_UNITS_PACKAGE")
	if deb == "" {
		t.Skip("run by make check-units")
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(sh(t, "journalctl -n 80 --no-pager -u 'basalt*'"))
		}
	})
	sh(t, `dpkg -i "$1"`, deb)
	configs := map[string]string{"default": "/etc/basalt/config.yml"}
	for i, name := range []string{"default", "mainnet", "lava-testnet"} {
		chain := sim.NewChain(sim.ChainOptions{ID: name + "-1", Seed: uint64(i + 1), Tip: 1_000_000, TipTime: time.Now()})
		node := simtest.Node(t, chain, sim.NodeOptions{Slots: 1, CallCost: 10 * time.Millisecond})
		if i > 0 {
			configs[name] = "/etc/basalt/instances/" + name + "/config.yml"
		}
		config := fmt.Sprintf("%s\nweb: {addr: '127.0.0.1:%d'}\nsnapshotters: {handlers: none}", harness.Network(harness.RPC(node.URL())), 8080+i)
		sh(t, `printf '%s\n' "$1" >/tmp/new.yml && install -D -m 640 -g basalt /tmp/new.yml "$2"`, config, configs[name])
	}
	stopsCleanly := func(units string) {
		t.Helper()
		sh(t, "systemctl stop "+units)
		harness.Eventually(t, "the server to stop", func() bool {
			return sh(t, "systemctl is-active basalt-postgres || true") == "inactive"
		})
		if last := sh(t, "tail -n1 /var/lib/basalt/postgres/server.log"); !strings.Contains(last, "database system is shut down") {
			t.Fatalf("after stopping %s, the server's log ends with: %s", units, last)
		}
	}
	reloads := func(unit, instance string) {
		t.Helper()
		sh(t, `echo 'indexer: {fetch_workers: 3}' >>"$1" && systemctl reload "$2"`, configs[instance], unit)
		harness.Eventually(t, "the reload of "+unit, func() bool { return statusOf(instance).Workers.Count == 3 })
	}

	t.Log("the plain unit alone")
	sh(t, "systemctl enable --now basalt")
	keepIndexing(t, "default")
	reloads("basalt", "default")
	stopsCleanly("basalt")

	t.Log("instances share a server that none of them takes with it")
	sh(t, "systemctl enable --now basalt@mainnet basalt@lava-testnet")
	keepIndexing(t, "mainnet", "lava-testnet")
	sh(t, "basalt status -all -check")
	first, unit := server(t)
	if unit != "basalt-postgres.service" {
		t.Fatalf("the server is in %s", unit)
	}
	reloads("basalt@mainnet", "mainnet")
	sh(t, "systemctl restart basalt@mainnet && systemctl kill -s KILL basalt@lava-testnet")
	harness.Eventually(t, "the killed instance to be back", func() bool { return statusOf("lava-testnet").Process.PID != 0 })
	keepIndexing(t, "mainnet", "lava-testnet")
	if now, _ := server(t); now != first {
		t.Errorf("the server was process %s, and is %s", first, now)
	}

	t.Log("a wrong config is not tried again, and an instance without a folder does not start")
	sh(t, `install -D -m 644 <(echo 'network: [') /etc/basalt/instances/wrong/config.yml && systemctl start basalt@wrong && ! systemctl start basalt@absent`)
	harness.Eventually(t, "the wrong one to fail", func() bool { return sh(t, "systemctl is-active basalt@wrong || true") == "failed" })

	t.Log("the server's unit is killed, and then the package is upgraded")
	for _, event := range []string{"systemctl kill -s KILL basalt-postgres", "dpkg -i " + deb} {
		before := statusOf("mainnet").Process.PID
		sh(t, event)
		harness.Eventually(t, "a restart after "+event, func() bool { now := statusOf("mainnet").Process.PID; return now != 0 && now != before })
		keepIndexing(t, "mainnet", "lava-testnet")
		if _, unit := server(t); unit != "basalt-postgres.service" {
			t.Errorf("after %s, the server is in %s", event, unit)
		}
	}
	stopsCleanly("basalt@mainnet basalt@lava-testnet")

	t.Log("the plain unit takes the server with it, and an instance goes on")
	sh(t, "systemctl start basalt")
	keepIndexing(t, "default")
	sh(t, "systemctl start basalt@mainnet")
	keepIndexing(t, "mainnet")
	sh(t, "systemctl stop basalt")
	keepIndexing(t, "mainnet")
	if _, unit := server(t); unit != "basalt-postgres.service" {
		t.Errorf("the server is in %s", unit)
	}
	sh(t, "basalt verify -instance mainnet -sample 50")
	sh(t, "dpkg -r basalt")
	if got := sh(t, "systemctl list-units --no-legend --state=active 'basalt*'; find /etc/systemd/system -name 'basalt*'"); got != "" {
		t.Errorf("the package left: %s", got)
	}
}
