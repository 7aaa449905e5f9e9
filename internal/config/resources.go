package config

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const bytesPerWorker = 4 << 20

// LimitMemory sets Go's soft memory limit to 90 % of the cgroup's, or of the
// machine's memory outside one, and returns the limit in force. GOMEMLIMIT wins.
// Call it once at start, before Workers.
func LimitMemory() int64 {
	// Where no limit can be read, Go's own default stands.
	_, _ = memlimit.Set(memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)))
	return debug.SetMemoryLimit(-1)
}

// PaceCollector fits the garbage collector to the workload. GOGC wins.
func (c *Config) PaceCollector() {
	switch {
	case os.Getenv("GOGC") != "":
	case len(c.Network.Endpoints) > 0:
		// Blocks fill the heap with buffers that hold no pointers, so collecting often costs next to nothing.
		debug.SetGCPercent(50)
	default:
		// Wallets alone keep a small heap that is dense with pointers, and dear to scan.
		debug.SetGCPercent(300)
	}
}

// Workers returns fetch_workers or, when that is 0, the most that the process's
// CPU quota, its memory limit and hard_max allow.
func (x *Indexer) Workers() int {
	return x.workersFor(runtime.GOMAXPROCS(0), debug.SetMemoryLimit(-1))
}

func (x *Indexer) workersFor(cpus int, memory int64) int {
	if x.FetchWorkers > 0 {
		return x.FetchWorkers
	}
	return int(min(8*int64(cpus), max(memory/bytesPerWorker, 4), int64(x.HardMax)))
}
