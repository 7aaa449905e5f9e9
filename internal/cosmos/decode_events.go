package cosmos

import (
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
)

// decoder reads one HTTP reply into a batch.
type decoder struct {
	*jsonscan.Scanner
	filter   *Filter
	batch    *Batch
	charge   func(bytes int) error
	encoding Encoding // the endpoint's setting
	version  string   // the node's

	evidence   evidence // of the block being read
	key, value []byte
}

func (d *decoder) failf(format string, args ...any) {
	d.Fail(fleet.Faultf(fleet.BadReply, format, args...))
}

func (d *decoder) keep(bytes int) {
	if err := d.charge(bytes); err != nil {
		d.Fail(err)
	}
}

// eventList gathers the wanted events of one part of a block.
type eventList struct {
	kept  []Event // Index counts from the start of the list
	count int32
	// splitByMode is for the one list of CometBFT 0.38, whose "mode" attributes tell
	// which events came before the transactions: the first early of them.
	splitByMode bool
	early       int32
}

// events reads an array of events that belong to transaction tx.
func (d *decoder) events(list *eventList, tx int32) {
	unwanted := func(kind []byte) bool {
		_, wanted := d.filter.match(kind)
		return !wanted && len(kind) > 0
	}
	for range d.Items() {
		if !list.splitByMode && !d.evidence.open() && d.Leading(`{"type":"`, unwanted) {
			d.SkipRest()
		} else {
			d.event(list, tx)
		}
		list.count++
	}
}

func (d *decoder) event(list *eventList, tx int32) {
	var (
		kind          string
		typed, wanted bool
	)
	for field := range d.Fields() {
		switch string(field) {
		case "type":
			name := d.String()
			typed = len(name) > 0
			kind, wanted = d.filter.match(name)
		case "attributes":
			// Before the type is known they may yet be wanted.
			d.attributes(list, wanted || !typed)
		default:
			d.Skip()
		}
	}
	switch {
	case !typed:
		d.failf("an event has no type: the node has garbled its stored results")
	case wanted:
		d.keep(eventBytes)
		list.kept = append(list.kept, Event{Type: kind, Index: list.count, Tx: tx, attrs: d.batch.arena.seal()})
	default:
		d.batch.size -= d.batch.arena.drop()
	}
}

func (d *decoder) attributes(list *eventList, keep bool) {
	early := false
	for range d.Items() {
		key, value, compact := d.Attribute()
		if !compact {
			key, value = d.attribute(keep || list.splitByMode)
		}
		if d.evidence.open() {
			d.evidence.weigh(key)
		}
		if list.splitByMode && string(key) == "mode" {
			early = string(value) == "BeginBlock"
		}
		if keep {
			d.keep(8 + len(key) + len(value))
			d.batch.arena.add(key, value)
		}
	}
	if early {
		list.early = list.count + 1
	}
}

func (d *decoder) attribute(withValue bool) (key, value []byte) {
	d.key, d.value = d.key[:0], d.value[:0]
	for field := range d.Fields() {
		switch {
		case string(field) == "key":
			d.key = append(d.key[:0], d.String()...)
		case string(field) == "value" && withValue:
			d.value = append(d.value[:0], d.String()...)
		default:
			d.Skip()
		}
	}
	return d.key, d.value
}

// plain decodes the events of the block just read, if its reply was in base64.
func (d *decoder) plain(events []Event) {
	if len(events) > 0 && d.evidence.isBase64(d.version) {
		if err := decodeBase64(events); err != nil {
			d.Fail(err)
		}
	}
}
