package relaypayment

import (
	"math"
	"regexp"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

// attribute is a key that is stored. The scores come in the order of their columns.
type attribute int

const (
	provider attribute = iota
	chainID
	cu
	relayNumber
	qosAvailability
	qosLatency
	qosSync
	exAvailability
	exLatency
	exSync
	qosReport
	attributes // their number, and any other key
)

var keys = [attributes]string{
	"provider", "chainID", "CU", "relayNumber", "QoSAvailability", "QoSLatency", "QoSSync",
	"ExcellenceQoSAvailability", "ExcellenceQoSLatency", "ExcellenceQoSSync", "QoSReport",
}

// byLength has the attributes whose keys are of each length, which rules out most keys at once.
var byLength = func() (table [32][]attribute) {
	for a, key := range keys {
		table[len(key)] = append(table[len(key)], attribute(a))
	}
	return table
}()

func attributeOf(name []byte) attribute {
	if len(name) < len(byLength) {
		for _, a := range byLength[len(name)] {
			if keys[a][0] == name[0] && keys[a] == string(name) {
				return a
			}
		}
	}
	return attributes
}

// record is the values that share a suffix. One that is absent is nil.
type record struct {
	index  int16
	values [attributes][]byte
}

// NewDecoder implements events.Handler.
func (*Handler) NewDecoder() events.Decoder { return decode }

// decode makes a row of each record. An event holds one record in every version of Lava,
// but nothing on the wire promises that.
func decode(event *cosmos.Event, rows *events.Rows) {
	var (
		first   [1]record
		records = first[:0]
		places  map[int16]int // in records, once there are several
		place   int
	)
	for key, value := range event.Attrs() {
		name, index := events.SplitSuffix(key)
		a := attributeOf(name)
		if a == attributes {
			continue
		}
		if len(records) == 0 {
			records = append(records, record{index: index})
		} else if records[place].index != index {
			if places == nil {
				places = map[int16]int{records[0].index: 0}
			}
			if _, known := places[index]; !known {
				places[index] = len(records)
				records = append(records, record{index: index})
			}
			place = places[index]
		}
		if earlier := records[place].values[a]; earlier != nil {
			rows.Anomaly(index, keys[a], events.Repeated, earlier)
		}
		records[place].values[a] = value
	}
	if len(records) == 0 {
		rows.Skip(0, keys[provider], func([]byte) bool { return true })
	}
	for i := range records {
		records[i].store(rows, len(records) == 1)
	}
}

func (r *record) store(rows *events.Rows, alone bool) {
	skip := func(field string) {
		rows.Skip(r.index, field, func(key []byte) bool {
			_, index := events.SplitSuffix(key)
			return alone || index == r.index
		})
	}
	if r.index == events.NoRecord {
		skip("record_idx")
		return
	}
	for _, a := range [...]attribute{provider, chainID} {
		// Escaping can make a name four times as long.
		if length := len(r.values[a]); length == 0 || length > dictionary.MaxName/5 {
			skip(keys[a])
			return
		}
	}
	units, ok := rows.ReadInteger(r.index, keys[cu], r.values[cu], 64)
	if !ok {
		skip(keys[cu])
		return
	}
	rows.Begin(r.index)
	rows.Name(rows.Storable(r.index, keys[provider], r.values[provider]))
	rows.Name(rows.Storable(r.index, keys[chainID], r.values[chainID]))
	rows.Int64(units)
	rows.Int32(r.relays(rows))
	r.readReport(rows)
	for a := qosAvailability; a <= exSync; a++ {
		r.storeScore(rows, a)
	}
}

func (r *record) relays(rows *events.Rows) int32 {
	value := r.values[relayNumber]
	n, ok := rows.ReadInteger(r.index, keys[relayNumber], value, 32)
	switch {
	case ok:
		return int32(n)
	case len(value) == 0:
		rows.Anomaly(r.index, keys[relayNumber], events.Missing, nil)
	default:
		rows.Anomaly(r.index, keys[relayNumber], events.Unparsable, value)
	}
	return 0
}

var reportText = regexp.MustCompile(`^Latency: ([^,]+), Availability: ([^,]+), Sync: ([^,]+)$`)

// readReport takes the scores from their prose, which is all that Lava's first releases gave.
func (r *record) readReport(rows *events.Rows) {
	v := &r.values
	if len(v[qosReport]) == 0 || len(v[qosLatency])+len(v[qosAvailability])+len(v[qosSync]) > 0 {
		return
	}
	if found := reportText.FindSubmatch(v[qosReport]); found != nil {
		v[qosLatency], v[qosAvailability], v[qosSync] = found[1], found[2], found[3]
	} else {
		rows.Anomaly(r.index, keys[qosReport], events.Unparsable, v[qosReport])
	}
}

func (r *record) storeScore(rows *events.Rows, a attribute) {
	value := r.values[a]
	if len(value) == 0 {
		rows.Null()
		return
	}
	score, ok := parseScore(value)
	switch {
	case !ok:
		rows.Anomaly(r.index, keys[a], events.Unparsable, value)
		rows.Null()
	case math.Abs(score) > math.MaxFloat32:
		rows.Anomaly(r.index, keys[a], events.Saturated, value)
		rows.Real(float32(math.Copysign(math.MaxFloat32, score)))
	case score != 0 && float32(score) == 0:
		rows.Anomaly(r.index, keys[a], events.Saturated, value)
		rows.Real(float32(math.Copysign(math.SmallestNonzeroFloat32, score)))
	default:
		rows.Real(float32(score))
	}
}
