package monitor

import "time"

// Data describes what the database holds. It may be a few seconds old.
type Data struct {
	Snapshotters []Snapshotter `json:"snapshotters"`
	Aggregates   []Aggregate   `json:"aggregates"`
	Tables       []Table       `json:"tables"` // largest first
	// Days covers up to a year that ends at the newest day with payments. Days
	// without any are left out.
	Days []Day `json:"days"`
	// UsageTable names the table whose rows Days, TopProviders and TopChains total, if there is one.
	UsageTable string `json:"usage_table,omitempty"`
	// TopProviders and TopChains rank up to twenty of each by CU over Days.
	TopProviders []Usage   `json:"top_providers"`
	TopChains    []Usage   `json:"top_chains"`
	Anomalies    []Anomaly `json:"anomalies"` // the newest hundred, newest first
	AnomalyCount int64     `json:"anomaly_count"`
}

// Snapshotter is one calendar of chain state.
type Snapshotter struct {
	Name      string    `json:"name"`
	URL       string    `json:"url,omitempty"` // redacted
	Slots     []Slot    `json:"slots"`         // every expected date
	LastRunAt time.Time `json:"last_run_at,omitzero"`
	NextRunAt time.Time `json:"next_run_at,omitzero"`
}

// SlotState is the outcome for one date.
type SlotState string

// The outcomes for a date.
const (
	SlotOK      SlotState = "ok"
	SlotMissing SlotState = "missing"
	SlotRunning SlotState = "running"
	SlotFailed  SlotState = "failed"
)

// Slot is one date of a snapshotter.
type Slot struct {
	Date   string    `json:"date"` // YYYY-MM-DD
	State  SlotState `json:"state"`
	Height int64     `json:"height,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Aggregate is a rollup or a user's scheduled SQL.
type Aggregate struct {
	Name     string `json:"name"`
	Schedule string `json:"schedule"` // a cron expression, or words such as "on commit"
	Runner   string `json:"runner"`   // such as "pg_cron", "river" or "pipeline"
	// Note tells of work under way, such as "building, 42 %".
	Note      string        `json:"note,omitempty"`
	LastRunAt time.Time     `json:"last_run_at,omitzero"`
	Took      time.Duration `json:"took_ns"`
	NextRunAt time.Time     `json:"next_run_at,omitzero"`
	Error     string        `json:"error,omitempty"`
}

// Table is one table's size.
type Table struct {
	Name      string `json:"name"` // with its schema
	Rows      int64  `json:"rows"`
	Estimated bool   `json:"estimated"` // Rows is the planner's estimate
	Bytes     int64  `json:"bytes"`     // with indexes
}

// Day totals one UTC day of payments. Totals are for charts, and can pass the
// range of an int64.
type Day struct {
	Date   string  `json:"date"` // YYYY-MM-DD
	CU     float64 `json:"cu"`
	Relays float64 `json:"relays"`
}

// Usage totals the payments of one provider or chain.
type Usage struct {
	Name    string  `json:"name"`
	Moniker string  `json:"moniker,omitempty"` // of a provider
	CU      float64 `json:"cu"`
	Relays  float64 `json:"relays"`
}

// UsageQuery names a provider, or else a chain.
type UsageQuery struct {
	Provider string `json:"provider,omitempty"`
	Chain    string `json:"chain,omitempty"`
}

// UsageHistory is the payments of one provider or chain.
type UsageHistory struct {
	Days []Day `json:"days"` // those without any are left out
	// Partners ranks by CU up to twenty of a provider's chains, or of a chain's providers.
	Partners []Usage `json:"partners"`
}

// Anomaly is a value or record that could not be stored as it came.
type Anomaly struct {
	Handler string `json:"handler"`
	Height  int64  `json:"height"`
	Field   string `json:"field"`
	Reason  string `json:"reason"`
	Value   string `json:"value"` // the text received, clipped
}
