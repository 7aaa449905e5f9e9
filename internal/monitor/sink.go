package monitor

import "time"

// Sink is where deliveries to one sink stand.
type Sink struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Tables are those whose changes it gets, or "all". It is empty for a sink of wallets alone.
	Tables  []string `json:"tables"`
	Wallets bool     `json:"wallets"`

	// Position is how far it has come in the feed, and Host where it is being delivered from.
	Position    int64     `json:"position"`
	Host        string    `json:"host,omitempty"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	// LagHeights counts the heights that it has yet to get, once for each table and change.
	// Lag is how long the first of them has waited.
	LagHeights int64         `json:"lag_heights"`
	Lag        time.Duration `json:"lag_ns"`
	// WalletMessages counts those that wait for it, up to MaxWalletMessages.
	WalletMessages int64 `json:"wallet_messages"`

	// Failures counts the attempts that have failed in a row, and Error is the last one's cause.
	Failures     int       `json:"failures"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	Error        string    `json:"error,omitempty"`
}

// MaxWalletMessages is where the count of a sink's waiting messages stops.
const MaxWalletMessages = 100_000

// Down reports whether the sink has failed too often in a row for a passing fault.
func (s Sink) Down() bool { return s.Failures >= 3 }

// State is the sink's state in a word or two.
func (s Sink) State() string {
	switch {
	case s.Down():
		return "down"
	case s.Failures > 0:
		return "retrying"
	case s.LagHeights+s.WalletMessages > 0:
		return "behind"
	}
	return "up to date"
}
