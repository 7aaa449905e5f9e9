package web

import "github.com/basalt-indexer/basalt/internal/monitor"

func (m emitter) sink(s monitor.Sink) {
	name := label{"sink", s.Name}
	m.gauge("sink_up", "0 once three deliveries in a row have failed.", flag(!s.Down()), name)
	if len(s.Tables) > 0 {
		m.gauge("sink_position", "How far the sink has come in the feed.", float64(s.Position), name)
		m.gauge("sink_lag_heights", "Changed heights that the sink has yet to get.", float64(s.LagHeights), name)
		m.gauge("sink_lag_seconds", "How long the first of them has waited.", s.Lag.Seconds(), name)
	}
	if s.Wallets {
		m.gauge("sink_wallet_messages", "The wallets' messages that wait for the sink.", float64(s.WalletMessages), name)
	}
}
