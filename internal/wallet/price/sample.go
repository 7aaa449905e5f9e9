package price

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	hour = 3600
	day  = 24 * hour
	// maxPlaces bounds a believable price on either side of the decimal point.
	maxPlaces = 30
)

// sample is a price at a Unix time, which stands for the times within reach of it.
type sample struct {
	time, reach int64
	price       *apd.Decimal
	// doubted is set if the service has little confidence in it. It is then no price.
	doubted bool
}

// appendSample leaves out a price that is missing, zero or absurd: it is
// unknown, and no reason to lose the others.
func appendSample(samples []sample, time, reach int64, price wire.Scalar) []sample {
	var c wire.Check
	d := c.Decimal("price", price)
	if size := int64(d.Exponent) + d.NumDigits(); d.Sign() <= 0 || d.Exponent < -100 || size > maxPlaces || size < -maxPlaces {
		return samples
	}
	return append(samples, sample{time: time, reach: reach, price: d})
}

// nearest returns the closest of the sorted samples, or nil if it
// is out of reach. The earlier wins a tie.
func nearest(samples []sample, time int64) *sample {
	i, _ := slices.BinarySearchFunc(samples, time, func(s sample, time int64) int { return cmp.Compare(s.time, time) })
	if i > 0 && (i == len(samples) || time-samples[i-1].time <= samples[i].time-time) {
		i--
	}
	if i == len(samples) || max(samples[i].time-time, time-samples[i].time) > samples[i].reach {
		return nil
	}
	return &samples[i]
}
