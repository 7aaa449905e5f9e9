package live

import (
	"fmt"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	diskEvery = 5 * time.Second
	// The pace at which a disk fills is taken over the last hour, once there is a minute of it.
	diskReadings    = int(time.Hour / diskEvery)
	minDiskReadings = int(time.Minute/diskEvery) + 1

	// A disk is nearly full below the lesser of these.
	floorBytes = 1 << 30
	floorShare = 0.05
	// A disk will fill if that is a day off with under a quarter of it free, and else an hour.
	tightShare   = 0.25
	tightHorizon = 24 * time.Hour
	roomyHorizon = time.Hour
)

type diskReading struct {
	at          time.Time
	free, total int64
}

// disk is the recent past of one folder's file system.
type disk struct {
	readings []diskReading
	filling  bool
}

func readDisk(folder string) (diskReading, error) {
	var fs syscall.Statfs_t
	err := syscall.Statfs(folder, &fs)
	block := uint64(fs.Bsize)
	return diskReading{time.Now(), int64(fs.Bavail * block), int64(fs.Blocks * block)}, err
}

// watchDisks takes a reading of each disk, and notes the problems. disks is its own, between calls.
func (m *Monitor) watchDisks(disks map[string]*disk) {
	m.mu.Lock()
	folders := m.limits.Disks
	idle := len(folders)+len(m.diskProblems) == 0
	m.mu.Unlock()
	if idle {
		return
	}
	s := m.status()
	var problems []monitor.Problem
	for _, folder := range folders {
		reading, err := readDisk(folder)
		if err != nil {
			if s.State != monitor.Starting { // the data folder may be yet to be made
				problems = append(problems, monitor.Problem{Kind: monitor.FiguresUnread, Subject: folder, Text: fmt.Sprintf("cannot watch the disk of %s: %v", folder, err)})
			}
			continue
		}
		if disks[folder] == nil {
			disks[folder] = &disk{}
		}
		outlook := disks[folder].judge(reading, backfillLeft(s))
		if outlook != "" {
			problems = append(problems, monitor.Problem{
				Kind: monitor.DiskFilling, Subject: folder, Text: fmt.Sprintf("the disk of %s %s", folder, outlook), Advice: "free some space, or enlarge it",
			})
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diskProblems = problems
}

// backfillLeft is the time until the backfill ends, or 0 if none runs or that is not known.
func backfillLeft(s monitor.Status) (left time.Duration) {
	for _, h := range s.Handlers {
		left = max(left, h.ETA)
	}
	return left
}

// judge takes a reading, and says how the disk is in trouble, or "". A backfill's pace ends with it.
func (d *disk) judge(now diskReading, backfillLeft time.Duration) (outlook string) {
	d.readings = push(d.readings, now, diskReadings)
	free := float64(now.free)
	floor := min(floorBytes, floorShare*float64(now.total))
	horizon := roomyHorizon
	if free < tightShare*float64(now.total) {
		horizon = tightHorizon
	}
	if backfillLeft > 0 {
		horizon = min(horizon, backfillLeft)
	}
	if d.filling { // so that it does not come and go at the line
		floor *= 1.2
		horizon *= 2
	}
	pace := d.pace()
	space := fmt.Sprintf("%s MiB of %s MiB are free", monitor.Grouped(now.free>>20), monitor.Grouped(now.total>>20))
	switch {
	case free < floor:
		outlook = "is nearly full: " + space
	case free < pace*horizon.Seconds():
		left := time.Duration(free / pace * float64(time.Second))
		outlook = fmt.Sprintf("will be full in about %s: %s", monitor.Counted(max(1, int64(left.Minutes())), "minute"), space)
	}
	d.filling = outlook != ""
	return outlook
}

// pace is the bytes lost a second in the slowest third of the readings, so that one large file is no trend.
func (d *disk) pace() float64 {
	if len(d.readings) < minDiskReadings {
		return 0
	}
	last := len(d.readings) - 1
	inThird := func(third int) float64 {
		from, to := d.readings[third*last/3], d.readings[(third+1)*last/3]
		return perSecond(from.free-to.free, from.at, to.at)
	}
	return min(inThird(0), inThird(1), inThird(2))
}
