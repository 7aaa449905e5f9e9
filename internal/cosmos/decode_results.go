package cosmos

import "math"

// results is the result of one block_results call.
type results struct {
	height int64
	codes  []uint32 // one for each transaction
	events []Event
}

func (d *decoder) results() results {
	var (
		out               results
		before, txs, rest eventList
		finalize          = eventList{splitByMode: true}
	)
	d.evidence = evidence{verdict: d.encoding}
	for field := range d.Fields() {
		switch string(field) {
		case "height":
			out.height = d.Int()
		case "txs_results":
			for i := range d.Items() {
				d.keep(4)
				out.codes = append(out.codes, d.txResult(&txs, int32(i)))
			}
		case "begin_block_events":
			d.events(&before, NoTx)
		case "end_block_events":
			d.events(&rest, NoTx)
		case "finalize_block_events":
			d.events(&finalize, NoTx)
		default:
			d.Skip()
		}
	}
	out.events = inBlockOrder(&before, &txs, &rest, &finalize)
	d.plain(out.events)
	return out
}

func (d *decoder) txResult(list *eventList, tx int32) (code uint32) {
	empty := true
	for field := range d.Fields() {
		empty = false
		switch string(field) {
		case "code":
			code = d.code()
		case "events":
			d.events(list, tx)
		default:
			d.Skip()
		}
	}
	if empty {
		d.failf("the result of transaction %d is empty", tx)
	}
	return code
}

func (d *decoder) code() uint32 {
	code := d.Int()
	if code < 0 || code > math.MaxUint32 {
		d.failf("a transaction has result code %d", code)
	}
	return uint32(code)
}

// inBlockOrder joins the lists and numbers their events through the block. Putting the early
// finalize events before the transactions gives a height the same numbers from every version.
func inBlockOrder(before, txs, after, finalize *eventList) []Event {
	if len(before.kept)+len(after.kept)+len(finalize.kept) == 0 {
		return shift(txs.kept, before.count+finalize.early)
	}
	early := 0
	for early < len(finalize.kept) && finalize.kept[early].Index < finalize.early {
		early++
	}
	events := before.kept
	events = append(events, shift(finalize.kept[:early], before.count)...)
	events = append(events, shift(txs.kept, before.count+finalize.early)...)
	events = append(events, shift(after.kept, before.count+finalize.early+txs.count)...)
	return append(events, shift(finalize.kept[early:], before.count+txs.count+after.count)...)
}

func shift(events []Event, by int32) []Event {
	for i := range events {
		events[i].Index += by
	}
	return events
}
