package capacity

import (
	"math"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// plateau is the share of a curve's best throughput that counts as just as good.
const plateau = 0.9

// judge compares a level with the best of those below it. It is gaining if
// throughput grew by the square root of the growth in load: 41 % for a doubling.
func judge(below []monitor.Point, p monitor.Point, failing bool) monitor.Verdict {
	switch {
	case failing:
		return monitor.KneePassed
	case len(below) == 0:
		return monitor.Gaining
	}
	gain, load := p.PerSec/best(below), float64(p.Concurrency)/float64(below[len(below)-1].Concurrency)
	switch {
	case gain >= math.Sqrt(load):
		return monitor.Gaining
	case gain >= plateau:
		return monitor.Flat
	}
	return monitor.KneePassed
}

// withLevel returns a new curve that ends in p. If p gains, no level below it was past the knee:
// a dip there came from heavier blocks or a busy moment.
func withLevel(below []monitor.Point, p monitor.Point) []monitor.Point {
	points := append(slices.Clone(below), p)
	for i := range below {
		if p.Verdict == monitor.Gaining && points[i].Verdict == monitor.KneePassed {
			points[i].Verdict = monitor.Flat
		}
	}
	return points
}

// settled returns the levels whose verdicts no higher one can change.
func settled(points []monitor.Point) []monitor.Point {
	if i := slices.IndexFunc(points, func(p monitor.Point) bool { return p.Verdict == monitor.KneePassed }); i >= 0 {
		return points[:i]
	}
	return points
}

func best(points []monitor.Point) (perSec float64) {
	for _, p := range points {
		perSec = max(perSec, p.PerSec)
	}
	return perSec
}

// knee is the last level that gained, once a higher one has not.
func knee(points []monitor.Point) int {
	for i, p := range slices.Backward(points) {
		if p.Verdict == monitor.Gaining {
			if i == len(points)-1 {
				return 0
			}
			return p.Concurrency
		}
	}
	return 0
}

// advise gives each endpoint the least load that reaches its plateau, and
// workers enough to keep them all there. It is nil if no level was sound.
func advise(run *monitor.BenchRun, maxWorkers int) *monitor.BenchAdvice {
	advice := &monitor.BenchAdvice{BatchSize: run.Plan.BatchSize, Limits: []monitor.EndpointLimit{}}
	for _, curve := range run.Curves {
		sound := slices.DeleteFunc(slices.Clone(curve.Points), func(p monitor.Point) bool { return p.Verdict == monitor.KneePassed })
		if len(sound) == 0 || curve.Stopped == cancelled && curve.Knee == 0 {
			continue
		}
		enough := sound[slices.IndexFunc(sound, func(p monitor.Point) bool { return p.PerSec >= plateau*best(sound) })].Concurrency
		if curve.Knee > 0 { // a node that was still gaining needs no cap
			enough = min(enough, 2*curve.Knee) // further out, a little more throughput costs a lot of latency
			advice.Limits = append(advice.Limits, monitor.EndpointLimit{Endpoint: curve.Endpoint, MaxInFlight: enough})
		}
		advice.Endpoints, advice.Workers = append(advice.Endpoints, curve.Endpoint), advice.Workers+enough
	}
	if advice.Workers == 0 {
		return nil
	}
	advice.Workers = min(advice.Workers, maxWorkers)
	return advice
}
