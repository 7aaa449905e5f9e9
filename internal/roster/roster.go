// Package roster lists the Basalts that an operator can look at: the instances of this host, and
// the saved remotes.
package roster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
)

// Roster keeps a client for each Basalt that it lists, so that listing often opens no new connections.
type Roster struct {
	options config.Options
	shared  string

	mu      sync.Mutex
	clients map[address]*remote.Client
	stale   map[address]*remote.Client // those of the last List that this one has not needed yet
}

// address is all that a client is made from: a socket, or else a remote.
type address struct {
	socket string
	remote config.Remote
}

// New returns the roster of a data folder, and of the config folder that the options lead to.
func New(options config.Options, sharedDir string) *Roster {
	return &Roster{options: options, shared: sharedDir}
}

// List returns this host's instances, stopped ones included, and then the remotes. It asks none
// of them anything. The instance without a name is listed only while it runs.
func (r *Roster) List(ctx context.Context) ([]monitor.Instance, error) {
	names, err := r.Names()
	if err != nil {
		return nil, err
	}
	remotes, err := r.options.Remotes().Names()
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stale, r.clients = r.clients, map[address]*remote.Client{}
	list := slices.DeleteFunc(r.local(ctx, config.DefaultInstance, r.shared), monitor.Instance.Stopped)
	for _, name := range names {
		list = append(list, r.local(ctx, name, r.dataDir(ctx, name))...)
	}
	for _, name := range remotes {
		list = append(list, r.saved(name))
	}
	closeAll(r.stale)
	return list, nil
}

// Names lists the instances that have a folder, for their config or for their data.
func (r *Roster) Names() (names []string, err error) {
	for _, parent := range []string{r.options.Dir(), r.shared} {
		entries, err := os.ReadDir(filepath.Join(parent, config.InstancesFolder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("list the instances: %w", err)
		}
		for _, entry := range entries {
			if !entry.Type().IsRegular() && config.CheckName(entry.Name()) == nil {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// dataDir is the instance's part of the shared folder, unless nothing runs there and its config names another.
func (r *Roster) dataDir(ctx context.Context, name string) string {
	usual := filepath.Join(r.shared, config.InstancesFolder, name)
	if _, err := remote.Find(ctx, usual); !errors.Is(err, remote.ErrNoProcess) {
		return usual
	}
	cfg, err := config.Locate(config.Options{Path: config.DefaultPath, Instance: name, DataDir: r.options.DataDir, Getenv: r.options.Getenv})
	if err != nil || cfg.File == "" {
		return usual
	}
	return cfg.DataDir
}

// local gives each process of an instance an entry.
func (r *Roster) local(ctx context.Context, name, dataDir string) (list []monitor.Instance) {
	running, err := remote.Find(ctx, dataDir)
	if errors.Is(err, remote.ErrNoProcess) {
		err = monitor.ErrStopped
	}
	if err != nil {
		return []monitor.Instance{{Name: name, Where: dataDir, Err: err}}
	}
	for _, process := range running {
		entry := monitor.Instance{Name: name, Where: dataDir}
		if len(running) > 1 {
			entry.Name = fmt.Sprintf("%s/%d", name, process.PID)
		}
		entry.Monitor, entry.Err = r.client(address{socket: process.Path}, func() (*remote.Client, error) {
			return remote.DialDir(ctx, dataDir, process.PID)
		})
		list = append(list, entry)
	}
	return list
}

func (r *Roster) saved(name string) monitor.Instance {
	entry := monitor.Instance{Name: name, Remote: true}
	saved, err := r.options.Remotes().Read(name)
	if err != nil {
		entry.Err = err
		return entry
	}
	entry.Monitor, entry.Err = r.client(address{remote: saved}, func() (*remote.Client, error) { return Dial(saved) })
	if client, ok := entry.Monitor.(*remote.Client); ok {
		entry.Where = client.Where()
	}
	return entry
}

func (r *Roster) client(to address, dial func() (*remote.Client, error)) (_ monitor.Monitor, err error) {
	client := r.clients[to]
	if client == nil {
		client = r.stale[to]
		delete(r.stale, to)
	}
	if client == nil {
		client, err = dial()
		if err != nil {
			return nil, err
		}
	}
	r.clients[to] = client
	return client, nil
}

// Dial returns a client for a remote. It makes no request.
func Dial(saved config.Remote) (*remote.Client, error) {
	client, err := remote.DialURL(saved.URL, saved.Token)
	if err == nil && saved.CACert != "" {
		err = client.Trust(saved.CACert)
	}
	return client, err
}

// Close drops the connections.
func (r *Roster) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	closeAll(r.clients)
}

func closeAll(clients map[address]*remote.Client) {
	for _, client := range clients {
		client.Close()
	}
}
