// Command storebench shows how time and memory grow with the size of a node's store. It writes
// stores with CometBFT's own packages, keeps them for the next run, and has Basalt index each into
// a new database on the server in BASALT_TEST_DATABASE_URL.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

func main() {
	basalt := flag.String("basalt", "", "the program to measure; without it the stores are only written")
	folder := flag.String("dir", "stores", "where the stores are kept")
	backend := flag.String("backend", "goleveldb", "or pebbledb")
	flag.Parse()
	for _, arg := range flag.Args() {
		heights, err := strconv.ParseInt(arg, 10, 64)
		if err != nil || heights < 1 {
			log.Fatalf("%q is not a number of heights", arg)
		}
		store := filepath.Join(*folder, *backend+"-"+arg)
		err = ensureStore(store, *backend, heights)
		if err == nil && *basalt != "" {
			err = measure(context.Background(), *basalt, store, heights)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func ensureStore(store, backend string, heights int64) error {
	if _, err := os.Stat(store); err == nil {
		return nil
	}
	partial := store + ".partial"
	if err := writeStore(partial, backend, heights); err != nil {
		return err
	}
	return os.Rename(partial, store)
}

func measure(ctx context.Context, basalt, store string, heights int64) error {
	server, err := url.Parse(os.Getenv("BASALT_TEST_DATABASE_URL"))
	if err != nil {
		return err
	}
	admin, err := pgx.Connect(ctx, server.String())
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	name := fmt.Sprint("storebench_", os.Getpid())
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return err
	}
	defer func() { _, _ = admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)") }()
	server.Path = "/" + name

	run := exec.CommandContext(ctx, basalt, "-store", store, "-data-dir", store+"-data")
	run.Env = append(os.Environ(), "DATABASE_URL="+server.String(), "SNAPSHOTTERS_HANDLERS=none", "WEB_ADDR=127.0.0.1:0")
	began := time.Now()
	if said, err := run.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	took := time.Since(began)

	rows, err := countRows(ctx, server.String())
	if err != nil {
		return err
	}
	if want := heights / busyEvery * paymentsPerTx; rows != want {
		return fmt.Errorf("%d rows are stored, not %d", rows, want)
	}
	fmt.Printf("%s: %d rows in %.2f s, in at most %d MiB\n", filepath.Base(store), rows, took.Seconds(), peakBytes(run)>>20)
	return nil
}

func countRows(ctx context.Context, database string) (rows int64, err error) {
	db, err := pgx.Connect(ctx, database)
	if err != nil {
		return 0, err
	}
	defer db.Close(ctx)
	err = db.QueryRow(ctx, "SELECT count(*) FROM app.relay_payments").Scan(&rows)
	return rows, err
}

func peakBytes(ended *exec.Cmd) int64 {
	usage, _ := ended.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}
