package main

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
)

func init() {
	register(command{name: "postgres", summary: "Run the private PostgreSQL apart from the instances that use it, for a service manager", run: runPostgres})
}

func runPostgres(ctx context.Context, args []string) error {
	flags := newFlags("postgres", "")
	settings := addConfigFlags(flags)
	if _, err := flags.parse(args); err != nil {
		return err
	}
	cfg, err := config.Locate(settings.Options)
	if err != nil {
		return err
	}
	return embedded.Steward(ctx, cfg.SharedDir(), func() {
		fmt.Fprintf(os.Stderr, "The private PostgreSQL of %s starts here once a command needs it.\n", cfg.SharedDir())
		if err := notifyReady(); err != nil {
			printWarnings([]string{"cannot tell systemd: " + err.Error()})
		}
	})
}

// notifyReady lets systemd, if it is waiting, start the units that come after this one.
func notifyReady() error {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return nil
	}
	conn, err := net.Dial("unixgram", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("READY=1"))
	return err
}
