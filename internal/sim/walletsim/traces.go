package walletsim

import "slices"

// withTraces offers a method only in a world whose node traces.
func withTraces(method func(*World, *call)) func(*World, *call) {
	return func(w *World, c *call) {
		if !w.cfg.Traces {
			c.lacksMethod()
			return
		}
		method(w, c)
	}
}

func (w *World) traceTransaction(r *request, t *tx) {
	r.WriteByte('[')
	w.writeFrames(r, t, func(string, string) bool { return true })
	r.WriteByte(']')
}

// traceFilter serves filters that name one wallet.
func (w *World) traceFilter(c *call) {
	filter := param[struct {
		FromBlock, ToBlock     string
		FromAddress, ToAddress []string
	}](c, 0)
	o, _, ok := w.owner(append(slices.Concat(filter.FromAddress, filter.ToAddress), "")[0])
	if !ok {
		c.fail(-32602, "name an address")
		return
	}
	c.WriteByte('[')
	for t := range w.txs(o, parseHex(filter.FromBlock), parseHex(filter.ToBlock)) {
		w.writeFrames(c.request, t, func(from, to string) bool {
			return slices.Contains(filter.FromAddress, from) || slices.Contains(filter.ToAddress, to)
		})
	}
	c.WriteByte(']')
}

func (w *World) writeFrames(r *request, t *tx, keep func(from, to string) bool) {
	const frame = `{"type":"call","action":{"callType":"call","from":%q,"to":%q,"value":"%#x"},"traceAddress":[%s],"transactionHash":%q,%s}`
	if from, to := w.ends(t); keep(from, to) {
		r.item(frame, from, to, t.value(), "", t.hash, w.place(t))
	}
	for _, l := range t.legs {
		if from, to := t.parties(l.in); l.way == internal && keep(from, to) {
			r.item(frame, from, to, l.amount, "0", t.hash, w.place(t))
		}
	}
}
