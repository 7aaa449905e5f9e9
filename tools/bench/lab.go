package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
)

// lab is what every run shares: the programs, a scratch folder and one PostgreSQL.
type lab struct {
	options
	dir        string
	server     *embedded.Server
	admin      *pgx.Conn
	postmaster int
	nodePID    int    // this process, which serves the simulated nodes, unless a real one is being read
	url        string // of the database that runs write to
}

func openLab(ctx context.Context, opts options) (*lab, error) {
	dir, err := os.MkdirTemp("", "basalt-bench-")
	if err != nil {
		return nil, err
	}
	// Durable, with a stock server's 128 MB of buffers.
	server, err := embedded.Throwaway(ctx, "fsync = on", "full_page_writes = on", "max_wal_size = 4GB")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	l := &lab{options: opts, dir: dir, server: server, nodePID: os.Getpid()}
	if err := l.connect(ctx); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) connect(ctx context.Context) error {
	target, err := url.Parse(l.server.URL)
	if err != nil {
		return err
	}
	target.Path = "/bench"
	l.url = target.String()
	l.admin, err = pgx.Connect(ctx, l.server.URL)
	if err != nil {
		return err
	}
	backend, err := procStat(int(l.admin.PgConn().PID()))
	l.postmaster = backend.PPID
	fmt.Printf("%d cores shared by the node, the indexer and PostgreSQL %s (fsync on)\n",
		runtime.NumCPU(), l.admin.PgConn().ParameterStatus("server_version"))
	return err
}

func (l *lab) close() error {
	if l.admin != nil {
		_ = l.admin.Close(context.Background())
	}
	return errors.Join(l.server.Close(), os.RemoveAll(l.dir))
}

// reset leaves an empty database, and nothing of the last run still to be written.
func (l *lab) reset(ctx context.Context) error {
	for _, sql := range []string{"DROP DATABASE IF EXISTS bench WITH (FORCE)", "CREATE DATABASE bench", "CHECKPOINT"} {
		if _, err := l.admin.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// inspect lends a connection to the database that runs write to.
func (l *lab) inspect(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, l.url)
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(ctx))
}

// usage is the CPU time spent so far around the program under test.
type usage struct{ postgres, node time.Duration }

func (l *lab) usage() (u usage) {
	all, _ := procfs.AllProcs()
	for _, p := range all {
		stat, err := p.Stat()
		if err != nil {
			continue // it has just ended
		}
		const tick = 10 * time.Millisecond
		own, reaped := time.Duration(stat.UTime+stat.STime)*tick, time.Duration(stat.CUTime+stat.CSTime)*tick
		switch {
		case stat.PID == l.postmaster || stat.PPID == l.postmaster:
			u.postgres += own + reaped
		case stat.PID == l.nodePID:
			u.node = own
		}
	}
	return u
}

func (l *lab) usageSince(before usage) usage {
	now := l.usage()
	return usage{now.postgres - before.postgres, now.node - before.node}
}

func procStat(pid int) (procfs.ProcStat, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return p.Stat()
}
