package fromjson

import (
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// Events reads an array of events that belong to transaction tx, or to cosmos.NoTx.
// The caller brackets a block's events with BeginEvents and EndEvents.
func (d *Decoder) Events(list *cosmos.EventList, tx int32) {
	unwanted := func(eventType []byte) bool {
		_, wanted := d.filter.Match(eventType)
		return !wanted
	}
	for range d.Items() {
		if !d.evidence.open() && d.Leading(`{"type":"`, unwanted) {
			d.SkipRest()
		} else {
			d.event(list, tx, false)
		}
		list.Count++
	}
}

// finalizeEvents reads the one list of CometBFT 0.38. None can be skipped, since their "mode"
// attributes tell which came before the transactions.
func (d *Decoder) finalizeEvents(list *cosmos.EventList) {
	for range d.Items() {
		d.event(list, cosmos.NoTx, true)
		list.Count++
	}
}

func (d *Decoder) event(list *cosmos.EventList, tx int32, readMode bool) {
	var (
		eventType                          string
		found                              attributesFound
		hasType, hasAttributes, hasUnknown bool
	)
	// Until the type is known, the attributes may yet be wanted.
	wanted := true
	for field := range d.Fields() {
		switch string(field) {
		case "type":
			hasType = true
			eventType, wanted = d.filter.Match(d.String())
		case "attributes":
			hasAttributes = true
			found = d.attributes(wanted, readMode)
		default:
			hasUnknown = true
			d.Skip()
		}
	}
	if !hasType {
		// Some nodes leave out every field that is empty.
		eventType, wanted = d.filter.Match(nil)
	}
	if found.early {
		list.Early = list.Count + 1
	}
	switch {
	case hasUnknown && (!hasType || wanted && !hasAttributes):
		d.FailShape("an event")
	case !hasType && found.count > 0 && !found.anyKey:
		// CometBFT before 0.38.10 gives this for results that were stored before an upgrade.
		d.Failf("an event has no type and no keys: the node has garbled its stored results")
	case wanted:
		d.keep(source.EventBytes)
		list.Kept = append(list.Kept, d.arena.Seal(eventType, list.Count, tx))
	default:
		d.keep(-d.arena.Drop())
	}
}

type attributesFound struct {
	count  int
	anyKey bool
	early  bool // the last mode is BeginBlock
}

func (d *Decoder) attributes(keep, readMode bool) (found attributesFound) {
	for range d.Items() {
		key, value, compact := d.Attribute()
		if !compact {
			key, value = d.attribute(keep || readMode)
		}
		found.count++
		found.anyKey = found.anyKey || len(key) > 0
		if d.evidence.open() {
			d.evidence.weigh(key)
		}
		if readMode && string(key) == "mode" {
			found.early = string(value) == "BeginBlock"
		}
		if keep {
			err := d.charge(cosmos.AttrBytes(key, value))
			if err != nil {
				d.Fail(err)
				break
			}
			d.arena.Add(key, value)
		}
	}
	return found
}

func (d *Decoder) attribute(withValue bool) (key, value []byte) {
	d.key = d.key[:0]
	d.value = d.value[:0]
	var hasKey, hasValue, hasUnknown bool
	for field := range d.Fields() {
		switch string(field) {
		case "key":
			hasKey = true
			d.key = append(d.key[:0], d.String()...)
		case "value":
			hasValue = true
			if withValue {
				d.value = append(d.value[:0], d.String()...)
			} else {
				d.Skip()
			}
		case "index":
			d.Skip()
		default:
			hasUnknown = true
			d.Skip()
		}
	}
	if hasUnknown && (!hasKey || !hasValue) {
		d.FailShape("an event's attribute")
	}
	return d.key, d.value
}
