package ops

import (
	"context"
	"errors"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

var (
	nodeURL   = word("NODE_URL", "", func(c *monitor.Command) *string { return &c.Node.URL })
	nodeFlags = []Argument{
		word("name", "the `name` to show; the host by default", func(c *monitor.Command) *string { return &c.Node.Name }),
		word("kind", "the `kind` of node: rpc, rest or grpc; by default, the first of them that answers", func(c *monitor.Command) *string { return &c.Node.Kind }),
		{Name: "header", Usage: "a `header` to send, as \"Name: value\"; repeat it for several", Read: readHeader},
	}
)

// readHeader never fails, since the flag package would repeat the value. The process checks it.
func readHeader(typed string, into *monitor.Command) error {
	if into.Node.Headers == nil {
		into.Node.Headers = map[string]string{}
	}
	name, value, found := strings.Cut(typed, ":")
	if !found {
		name += " "
	}
	into.Node.Headers[name] = value
	return nil
}

// Configurer changes a process's settings. Its methods are called one at a time.
type Configurer interface {
	Reload(context.Context) (monitor.Result, error)
	AddEndpoint(context.Context, monitor.Node) (monitor.Result, error)
}

// ChangesSettings reports whether a command must have the process to itself.
func ChangesSettings(op monitor.Op) bool {
	return op == monitor.Reload || op == monitor.AddEndpoint || op == monitor.SaveConfig
}

func reload(ctx context.Context, t Table, _ monitor.Command) (monitor.Result, error) {
	return t.Settings.Reload(ctx)
}

func addEndpoint(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	if cmd.Node.URL == "" {
		return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, errors.New("give the node's url"))
	}
	return t.Settings.AddEndpoint(ctx, cmd.Node)
}

func saveConfig(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	return t.Save(ctx, cmd)
}
