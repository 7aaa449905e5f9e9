package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// realNode is a running node that the benchmark reads and does not control.
type realNode struct {
	rpc, grpc, rest string // URLs; only rpc is needed
	home            string
	from            int64
}

func (n realNode) tip(ctx context.Context) (int64, error) {
	var reply bytes.Buffer
	if err := fetch(ctx, http.DefaultClient, http.MethodGet, n.rpc+"/status", "", &reply); err != nil {
		return 0, err
	}
	var status struct {
		Result struct {
			Sync struct {
				Latest int64 `json:"latest_block_height,string"`
			} `json:"sync_info"`
		}
	}
	err := json.Unmarshal(reply.Bytes(), &status)
	return status.Result.Sync.Latest, err
}

// lastHeight returns the last of so many blocks to read, or with 0 the one before the tip: a store
// lacks the results of a block that is still being executed.
func (n realNode) lastHeight(ctx context.Context, blocks int64) (int64, error) {
	if blocks > 0 {
		return n.from + blocks - 1, nil
	}
	tip, err := n.tip(ctx)
	return tip - 1, err
}

// pid returns the process of this machine that listens on the node's RPC port, or 0.
func (n realNode) pid() int {
	const listening = 10
	address, err := url.Parse(n.rpc)
	if err != nil || !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname()) {
		return 0
	}
	system, _ := procfs.NewDefaultFS()
	v4, _ := system.NetTCP()  //nolint:staticcheck // netlink, its successor, is too much for one lookup
	v6, _ := system.NetTCP6() //nolint:staticcheck // as above
	var sockets []string
	for _, socket := range append(v4, v6...) {
		if socket.St == listening && strconv.FormatUint(socket.LocalPort, 10) == address.Port() {
			sockets = append(sockets, fmt.Sprintf("socket:[%d]", socket.Inode))
		}
	}
	all, _ := system.AllProcs()
	for _, p := range all {
		if slices.ContainsFunc(openFiles(p.PID), func(file string) bool { return slices.Contains(sockets, file) }) {
			return p.PID
		}
	}
	return 0
}

// openFiles is empty for a process that has gone, or is another user's.
func openFiles(pid int) (files []string) {
	if p, err := procfs.NewProc(pid); err == nil {
		files, _ = p.FileDescriptorTargets()
	}
	return files
}

// endpoint is a way to the node other than RPC.
type endpoint struct{ kind, key, address string }

func (e endpoint) yaml() string { return fmt.Sprintf("{kind: %s, %s: %q}", e.kind, e.key, e.address) }

// otherEndpoints returns those that were given. Basalt refuses the store of a running node, so if
// the process pid has the home open, its two databases are copied into scratch.
func (n realNode) otherEndpoints(scratch string, pid int) ([]endpoint, error) {
	all := []endpoint{{"rest", "url", n.rest}, {"grpc", "url", n.grpc}}
	all = slices.DeleteFunc(all, func(e endpoint) bool { return e.address == "" })
	if n.home == "" {
		return all, nil
	}
	home, err := filepath.Abs(n.home)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(openFiles(pid), func(file string) bool { return strings.HasPrefix(file, home+"/") }) {
		copied := filepath.Join(scratch, "home")
		for _, database := range []string{"data/blockstore.db", "data/state.db"} {
			if err := os.CopyFS(filepath.Join(copied, database), os.DirFS(filepath.Join(home, database))); err != nil {
				return nil, fmt.Errorf("copy the running node's store; try again, or give a stopped copy as NODE_HOME: %w", err)
			}
		}
		home = copied
	}
	return append(all, endpoint{"store", "path", home}), nil
}
