package config

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Indexer configures the block pipeline.
type Indexer struct {
	StartHeight          int64         `yaml:"start_height" env:"INDEXER_START_HEIGHT"` // Inclusive, at least 1.
	EndHeight            int64         `yaml:"end_height" env:"INDEXER_END_HEIGHT"`     // Inclusive. 0: follow the tip.
	Keep                 Age           `yaml:"keep" env:"INDEXER_KEEP"`                 // 0: every row stays.
	EarliestMode         bool          `yaml:"earliest_mode" env:"INDEXER_EARLIEST_MODE"`
	Handlers             Names         `yaml:"handlers" env:"INDEXER_HANDLERS"`
	TipConfirmations     int64         `yaml:"tip_confirmations" env:"INDEXER_TIP_CONFIRMATIONS"`
	FetchWorkers         int           `yaml:"fetch_workers" env:"INDEXER_FETCH_WORKERS"` // 0: adaptive; see Workers.
	HardMax              int           `yaml:"hard_max" env:"INDEXER_HARD_MAX"`
	FetchBatchSize       int           `yaml:"fetch_batch_size" env:"INDEXER_FETCH_BATCH_SIZE"` // See BatchCeiling.
	WriteBatchRows       int           `yaml:"write_batch_rows"`
	QueueDepth           int           `yaml:"queue_depth"` // 0: no buffer.
	TipPollInterval      time.Duration `yaml:"tip_poll_interval"`
	PruneOutsideWindow   bool          `yaml:"prune_outside_window"`
	FailureRetryInterval time.Duration `yaml:"failure_retry_interval"` // 0: dead letters are not retried unasked.
	FailureRetryBatch    int           `yaml:"failure_retry_batch"`    // 0: dead letters are not retried unasked.
	FailureMaxRetries    int           `yaml:"failure_max_retries"`    // 0: no cap.
	BackfillInterleave   int           `yaml:"backfill_interleave"`    // 0 or 1: always the highest gap.
	KneeBackoff          bool          `yaml:"knee_backoff"`
	Websocket            bool          `yaml:"websocket"`
	RequestTimeout       time.Duration `yaml:"request_timeout"`
	StallTimeout         time.Duration `yaml:"stall_timeout"`
}

const defaultBatch = 50

// Limits that keep a mistyped number from overflowing a height or exhausting memory.
const (
	maxHeight  = 1<<53 - 1
	maxWorkers = 4096
	maxBatch   = 10_000
	maxQueue   = 1_000_000
)

func (x *Indexer) validate(c *checker) {
	d := Default().Indexer
	if x.StartHeight < 0 {
		c.warn("indexer.start_height", "%d is taken for 1, not for a distance from the tip; for recent blocks alone, use -from with a date, or indexer.keep", x.StartHeight)
	}
	x.StartHeight = max(x.StartHeight, 1)
	between(c, "indexer.start_height", x.StartHeight, 1, maxHeight)
	between(c, "indexer.end_height", x.EndHeight, 0, maxHeight)
	if x.EndHeight > 0 && x.EndHeight < x.StartHeight && !x.EarliestMode {
		c.fail("indexer.end_height", "%d is below the start height; want %d or more, or 0 to follow the tip", x.EndHeight, x.StartHeight)
	}
	between(c, "indexer.tip_confirmations", x.TipConfirmations, 0, maxHeight)
	between(c, "indexer.fetch_workers", x.FetchWorkers, 0, maxWorkers)
	between(c, "indexer.hard_max", x.HardMax, 1, maxWorkers)
	between(c, "indexer.fetch_batch_size", x.FetchBatchSize, 0, maxBatch)
	between(c, "indexer.queue_depth", x.QueueDepth, 0, maxQueue)
	c.positive("indexer.request_timeout", x.RequestTimeout)
	c.positive("indexer.stall_timeout", x.StallTimeout)
	orDefault(&x.WriteBatchRows, d.WriteBatchRows)
	orDefault(&x.TipPollInterval, d.TipPollInterval)
	x.FailureRetryInterval = max(x.FailureRetryInterval, 0)
	x.FailureRetryBatch = max(x.FailureRetryBatch, 0)
	x.FailureMaxRetries = max(x.FailureMaxRetries, 0)
	x.BackfillInterleave = max(x.BackfillInterleave, 0)
}

// BatchCeiling returns the most heights in one fetch. Each node gets as many of them as suit it.
func (x *Indexer) BatchCeiling() int64 { return int64(cmp.Or(x.FetchBatchSize, defaultBatch)) }

// Names selects handlers or snapshotters by name, in any case. An empty list,
// or one that holds "all", selects everything.
type Names []string

// Selects reports whether the list selects name.
func (n Names) Selects(name string) bool {
	return len(n) == 0 || containsFold(n, "all") || containsFold(n, name)
}

// Unknown returns the listed names that select none of known. The conventional
// "all" and "none" are never unknown.
func (n Names) Unknown(known ...string) []string {
	known = append([]string{"all", "none"}, known...)
	return slices.DeleteFunc(slices.Clone(n), func(name string) bool { return containsFold(known, name) })
}

func containsFold(list []string, name string) bool {
	return slices.ContainsFunc(list, func(s string) bool {
		return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(name))
	})
}
