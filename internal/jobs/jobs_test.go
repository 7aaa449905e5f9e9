package jobs_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

type chore struct {
	Name string `json:"name"`
}

func (chore) Kind() string      { return "chore" }
func (c chore) Subject() string { return "chore " + c.Name }

// process is one client on a pool of a single connection, the smallest that must work.
type process struct {
	*jobs.Client
	t    *testing.T
	pool *pgxpool.Pool
}

func newProcess(t *testing.T, url string) process {
	t.Helper()
	db, err := pg.Open(t.Context(), pg.Options{URL: url, PoolSize: 1})
	must(t, err)
	t.Cleanup(db.Close)
	client, err := jobs.New(db, jobs.Options{Takeover: 2 * time.Second})
	must(t, err)
	return process{client, t, db.Pool}
}

func migrated(t *testing.T) process {
	t.Helper()
	p := newProcess(t, pgtest.URL(t))
	must(t, p.Migrate(t.Context()))
	return p
}

func (p process) start(work func(context.Context, *river.Job[chore]) error) (stop func()) {
	jobs.Handle(p.Client, jobs.Handler[chore]{Work: work, Retry: jobs.Retry{Attempts: 3, First: time.Millisecond}})
	p.Work("chores", 4)
	ctx, cancel := context.WithCancel(context.Background())
	var group errgroup.Group
	group.Go(func() error { return p.Run(ctx) })
	stop = func() {
		cancel()
		must(p.t, group.Wait())
	}
	p.t.Cleanup(stop)
	return stop
}

func (p process) enqueue(task jobs.Task) {
	task.Queue = "chores"
	must(p.t, pgx.BeginFunc(p.t.Context(), p.pool, func(tx pgx.Tx) error { return p.Enqueue(p.t.Context(), tx, task) }))
}

func (p process) exec(sql string) {
	_, err := p.pool.Exec(p.t.Context(), sql)
	must(p.t, err)
}

func (p process) waitForDead(n int) (dead []jobs.Dead) {
	p.t.Helper()
	eventually(p.t, func() bool {
		var err error
		dead, err = p.ListDead(p.t.Context())
		must(p.t, err)
		depths, err := p.Depths(p.t.Context())
		must(p.t, err)
		return len(dead) == n && len(depths) == 0
	})
	return dead
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting after a minute")
		}
	}
}

func TestProcessesMigrateTogether(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	first := newProcess(t, url)
	if n, err := first.CountDead(t.Context()); n != 0 || err != nil {
		t.Fatalf("before migrating: %d dead, %v", n, err)
	}
	var group errgroup.Group
	for range 4 {
		p := newProcess(t, url)
		group.Go(func() error { return p.Migrate(t.Context()) })
	}
	must(t, group.Wait())
	first.enqueue(jobs.Task{Args: chore{"a"}})
}

func TestFailingJobBecomesOneDeadLetterUntilItSucceeds(t *testing.T) {
	t.Parallel()
	p := migrated(t)
	var mended atomic.Bool
	p.start(func(_ context.Context, job *river.Job[chore]) error {
		switch {
		case mended.Load():
			return nil
		case job.Args.Name == "invalid":
			return hopeless.Mark(errors.New("no such thing"))
		}
		return errors.New("bad\x00\x1b[2J reply")
	})
	p.enqueue(jobs.Task{Args: chore{"flaky"}})
	dead := p.waitForDead(1)[0]
	if dead.Attempts != 3 || dead.Subject != "chore flaky" || !strings.HasSuffix(dead.Reason, "reply") || strings.Contains(dead.Reason, "\x1b") {
		t.Fatalf("exhausted job: %+v", dead)
	}
	p.enqueue(jobs.Task{Args: chore{"flaky"}})
	p.waitForDead(1)
	p.enqueue(jobs.Task{Args: chore{"invalid"}})
	invalid := p.waitForDead(2)[0]
	if invalid.Attempts != 1 || invalid.Reason != "no such thing" {
		t.Fatalf("invalid job: %+v", invalid)
	}

	mended.Store(true)
	p.enqueue(jobs.Task{Args: chore{"flaky"}})
	p.waitForDead(1)
	if n, err := p.RetryDead(t.Context(), invalid.ID); n != 1 || err != nil {
		t.Fatalf("retried %d, %v", n, err)
	}
	p.waitForDead(0)
}

func TestUndecodableAndPanickingJobsDieAtOnce(t *testing.T) {
	t.Parallel()
	p := migrated(t)
	p.exec(`INSERT INTO river_job (kind, queue, args, max_attempts) VALUES
		('chore', 'chores', '{"name": 7}', 25), ('other', 'chores', '{}', 25), ('chore', 'chores', '{"name": "x"}', 25)`)
	p.start(func(context.Context, *river.Job[chore]) error { panic("boom") })
	for _, dead := range p.waitForDead(3) {
		if dead.Attempts != 1 {
			t.Errorf("%+v was retried", dead)
		}
	}
	tidied := 0
	p.OnDismiss("chore", func(context.Context, pgx.Tx, []byte) error {
		tidied++
		return nil
	})
	if n, err := p.DismissDead(t.Context(), 1, 2, 3, 4); n != 3 || tidied != 2 || err != nil {
		t.Fatalf("dismissed %d, tidied %d, %v", n, tidied, err)
	}
}

func TestMoreDeadJobsThanRiverTakesAtOnce(t *testing.T) {
	t.Parallel()
	p := migrated(t)
	const count = 10_050
	p.exec(`INSERT INTO river_job (kind, queue, args, max_attempts, state, finalized_at)
		SELECT 'chore', 'chores', jsonb_build_object('name', n), 1, 'discarded', now() FROM generate_series(1, 10050) AS n`)
	p.enqueue(jobs.Task{Args: chore{"alive"}})
	dead, err := p.ListDead(t.Context())
	if err != nil || len(dead) != count || dead[0].Subject != `{"name": 10050}` {
		t.Fatalf("listed %d: %v", len(dead), err)
	}
	retried, _ := p.RetryDead(t.Context())
	dismissed, _ := p.DismissDead(t.Context())
	if retried+dismissed > 0 {
		t.Fatalf("naming no job retried %d and dismissed %d", retried, dismissed)
	}
	ids := []int64{count + 1} // the one that is alive
	for _, job := range dead {
		ids = append(ids, job.ID)
	}
	if n, err := p.DismissDead(t.Context(), ids...); n != count || err != nil {
		t.Fatalf("dismissed %d: %v", n, err)
	}
}

func TestTwinsMergeAndAreWoken(t *testing.T) {
	t.Parallel()
	p := migrated(t)
	expect := func(want jobs.Depth) {
		t.Helper()
		want.Queue = "chores"
		if got, err := p.Depths(t.Context()); err != nil || len(got) != 1 || got[0] != want {
			t.Fatalf("depths %+v, %v; want %+v", got, err, want)
		}
	}
	p.enqueue(jobs.Task{Args: chore{"a"}})
	p.exec(`UPDATE river_job SET state = 'cancelled', finalized_at = now()`)
	p.enqueue(jobs.Task{Args: chore{"a"}, Delay: time.Hour})
	p.enqueue(jobs.Task{Args: chore{"a"}})
	expect(jobs.Depth{Delayed: 1})
	if n, err := p.RetryDead(t.Context(), 1); n != 1 || err != nil {
		t.Fatalf("retried %d, %v", n, err)
	}
	expect(jobs.Depth{Ready: 1})

	p.enqueue(jobs.Task{Args: chore{"b"}, Delay: time.Hour})
	p.enqueue(jobs.Task{Args: chore{"b"}, Urgent: true})
	expect(jobs.Depth{Ready: 2})
}

func TestOnlyADeadProcessLosesItsJob(t *testing.T) {
	t.Parallel()
	p := migrated(t)
	p.enqueue(jobs.Task{Args: chore{"orphan"}})
	p.exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now() + interval '1 second'`)
	p.enqueue(jobs.Task{Args: chore{"slow"}})
	adopted := make(chan struct{})
	var slowRuns atomic.Int32
	p.start(func(_ context.Context, job *river.Job[chore]) error {
		if job.Args.Name == "orphan" {
			close(adopted)
			return nil
		}
		slowRuns.Add(1)
		<-adopted
		return nil
	})
	p.waitForDead(0)
	if slowRuns.Load() != 1 {
		t.Fatalf("a live job ran %d times", slowRuns.Load())
	}
}

func TestScheduleFiresOncePerTurnAcrossProcesses(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	p := newProcess(t, url)
	must(t, p.Migrate(t.Context()))
	p.exec(`INSERT INTO job_schedules VALUES ('missed', now() - interval '3 hours'), ('recent', now())`)
	for range 2 {
		other := newProcess(t, url)
		for _, name := range []string{"missed", "recent", "fresh", "eager"} {
			other.Schedule(jobs.Schedule{Name: name, When: jobs.Every(time.Hour), OnStart: name == "eager",
				Task: jobs.Task{Args: chore{name}, Queue: "chores"}})
		}
		other.start(func(context.Context, *river.Job[chore]) error { return nil })
	}
	var ran string
	eventually(t, func() bool {
		must(t, p.pool.QueryRow(t.Context(), `
			SELECT coalesce(string_agg(args->>'name', ' ' ORDER BY args), '') FROM river_job WHERE state = 'completed'`).Scan(&ran))
		return strings.Contains(ran, "eager") && strings.Contains(ran, "missed")
	})
	if got := strings.TrimSpace(strings.ReplaceAll(ran, "eager", "")); got != "missed" {
		t.Fatalf("ran %q", ran)
	}
}

func TestDelaysGrowToTheirCap(t *testing.T) {
	retry := jobs.Retry{First: time.Second, Longest: 5 * time.Second}
	for failures, want := range map[int]time.Duration{1: time.Second, 2: 2 * time.Second, 3: 4 * time.Second, 500: 5 * time.Second} {
		if got := retry.Delay(failures); got != want {
			t.Errorf("after %d failures: %v, want %v", failures, got, want)
		}
	}
}
