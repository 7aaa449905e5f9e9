// Withpg runs a command with one throwaway PostgreSQL for all the tests below it.
// Where BASALT_TEST_DATABASE_URL is set already, it just runs the command.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withpg:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("usage: withpg COMMAND [ARGUMENT]")
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if os.Getenv(pgtest.Variable) != "" {
		return cmd.Run()
	}
	server, err := embedded.Throwaway(ctx)
	if err != nil {
		return err
	}
	cmd.Env = append(os.Environ(), pgtest.Variable+"="+server.URL)
	return errors.Join(cmd.Run(), server.Close())
}
