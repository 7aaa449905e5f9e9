package monitor

import "time"

// Decimal is an exact number in plain notation, such as "-12.5". It is empty
// where the value is unknown, which is not the same as zero.
type Decimal string

// WalletSummary is the wallet workload at a glance.
type WalletSummary struct {
	Total       int64   `json:"total"`
	Synced      int64   `json:"synced"`
	Failed      int64   `json:"failed"`
	Blacklisted int64   `json:"blacklisted"`
	Queues      []Queue `json:"queues"`
	// Actions is the recent rate of stored actions; its history has a point a second.
	Actions       float64   `json:"actions_per_sec"`
	ActionHistory []float64 `json:"action_history"`
}

// Queue is the depth of one job queue.
type Queue struct {
	Name      string `json:"name"`
	Waiting   int64  `json:"waiting"`
	Running   int64  `json:"running"`
	Scheduled int64  `json:"scheduled"` // continuations and retries that are not due yet
}

// WalletKey names a wallet on one chain.
type WalletKey struct {
	Address string `json:"address"`
	Chain   string `json:"chain"` // "evm:1", "solana"
}

// ownerChain stands in the key of an owner, whose name is the address.
const ownerChain = "owner"

// OwnerKey names all of an owner's wallets, to be read as one.
func OwnerKey(name string) WalletKey { return WalletKey{Address: name, Chain: ownerChain} }

// IsOwner reports whether the key is an [OwnerKey].
func (k WalletKey) IsOwner() bool { return k.Chain == ownerChain }

// WalletState is where a wallet's sync stands.
type WalletState string

// The states of a wallet.
const (
	WalletQueued      WalletState = "queued"
	WalletSyncing     WalletState = "syncing"
	WalletSynced      WalletState = "synced"
	WalletFailed      WalletState = "failed"
	WalletBlacklisted WalletState = "blacklisted"
	// WalletUnsynced is an owner with a wallet in any state but synced.
	WalletUnsynced WalletState = "unsynced"
)

// Wallet is one row of the list: a wallet, or an owner.
type Wallet struct {
	WalletKey
	Label      string      `json:"label,omitempty"`
	State      WalletState `json:"state"`
	Reason     string      `json:"reason,omitempty"` // why it failed or is blacklisted
	Checkpoint int64       `json:"checkpoint"`
	SyncedAt   time.Time   `json:"synced_at,omitzero"`
	Actions    int64       `json:"actions"`
	Realized   Decimal     `json:"realized_usd"`
	Owner      string      `json:"owner,omitempty"`
	ChainName  string      `json:"chain_name,omitempty"`
	Wallets    int64       `json:"wallets,omitempty"` // of an owner
	// Value and Unrealized leave out the Unpriced holdings, and Unrealized the Uncosted ones too.
	Value      Decimal `json:"value_usd"`
	Unrealized Decimal `json:"unrealized_usd"`
	Unpriced   int64   `json:"unpriced_holdings,omitempty"`
	Uncosted   int64   `json:"uncosted_holdings,omitempty"`
	// Doubts says in a line what a reader of the totals should know, and is empty if they can be taken as they are.
	Doubts string `json:"doubts,omitempty"`
	// Partial is set if movements are missing, or may be: the source is a poor one, or a balance differs.
	Partial bool `json:"partial,omitempty"`
}

// WalletSort is what wallets or owners are listed by.
type WalletSort string

// The orders. Owners have no address, label, chain, checkpoint or time of a sync, and only they have wallets.
const (
	ByAddress    WalletSort = "wallet"
	ByLabel      WalletSort = "label"
	ByOwner      WalletSort = "owner"
	ByChain      WalletSort = "chain"
	ByState      WalletSort = "state"
	ByCheckpoint WalletSort = "last_block"
	BySyncedAt   WalletSort = "synced_at"
	ByWallets    WalletSort = "wallets"
	ByActions    WalletSort = "actions"
	ByValue      WalletSort = "value"
	ByUnrealized WalletSort = "unrealized"
	ByRealized   WalletSort = "realized"
)

// WalletQuery asks for one page of wallets, by default ordered by address and chain.
type WalletQuery struct {
	// Filter is a list of words that must all be found, in any letter case, in
	// the address, chain, label, owner or state.
	Filter string `json:"filter,omitempty"`
	// Owners lists the owners of those wallets instead.
	Owners     bool       `json:"owners,omitempty"`
	Sort       WalletSort `json:"sort,omitempty"`
	Descending bool       `json:"descending,omitempty"`
	Offset     int        `json:"offset"`
	Limit      int        `json:"limit"`
}

// WalletPage is one page, and the number of wallets that match.
type WalletPage struct {
	Rows  []Wallet `json:"rows"`
	Total int      `json:"total"`
}

// WalletDetail is the portfolio of a wallet or an owner. Each list holds at most MaxPage entries.
type WalletDetail struct {
	Wallet
	Positions []Position `json:"positions"` // largest value first
	Lots      []Lot      `json:"lots"`      // open ones, oldest first
	Signals   []Signal   `json:"signals"`   // newest first
	// PnL is the running total of realised gain, thinned evenly to fit.
	PnL []PnLPoint `json:"pnl"`
	// Daily is the value at the end of each day, thinned likewise.
	Daily       []DayValue       `json:"daily"`
	Cost        Decimal          `json:"cost_usd"`
	Fees        Decimal          `json:"fees_usd"`
	PricedAt    time.Time        `json:"priced_at,omitzero"` // of the oldest price used
	Trading     []Trading        `json:"trading"`
	Corrections []MadeCorrection `json:"corrections"` // newest first
	// Members are an owner's wallets. An owner has no Lots.
	Members []Wallet `json:"members,omitempty"`
}

// DayValue is what was held at the end of a day, without its Unpriced holdings.
type DayValue struct {
	Day      time.Time `json:"day"`
	Value    Decimal   `json:"value_usd"`
	Unpriced int64     `json:"unpriced_holdings,omitempty"`
}

// Trading is the trades of a period.
type Trading struct {
	Period   string  `json:"period"`
	Trades   int64   `json:"trades"`
	Unpriced int64   `json:"unpriced_trades,omitempty"`
	WinRate  Decimal `json:"win_rate"`
	Volume   Decimal `json:"volume_usd"`
	Gain     Decimal `json:"gain_usd"`
}

// MadeCorrection is a stored correction, in words.
type MadeCorrection struct {
	ID       int64     `json:"id"`
	Holder   WalletKey `json:"holder"`
	Text     string    `json:"text"`
	Note     string    `json:"note,omitempty"`
	At       time.Time `json:"at"`
	Standing string    `json:"standing"`
}

// Position is the holding of one token. Token is its symbol where one is known,
// and quantities are in whole tokens; the same goes for Lot and Leg.
type Position struct {
	Token      string    `json:"token"`
	Quantity   Decimal   `json:"quantity"`
	Cost       Decimal   `json:"cost_usd"`
	Realized   Decimal   `json:"realized_usd"`
	ID         string    `json:"token_id"` // the token's address
	Holder     WalletKey `json:"holder"`
	Price      Decimal   `json:"price_usd"`
	PricedAt   time.Time `json:"priced_at,omitzero"`
	Value      Decimal   `json:"value_usd"`
	Unrealized Decimal   `json:"unrealized_usd"`
	// Note flags a doubt, such as "differs", "oversold" or "unpriced".
	Note string `json:"note,omitempty"`
}

// Lot is what is left of one purchase.
type Lot struct {
	Token    string    `json:"token"`
	Block    int64     `json:"block"`
	OpenedAt time.Time `json:"opened_at"`
	Quantity Decimal   `json:"quantity"`
	Cost     Decimal   `json:"cost_usd"`
}

// Signal is a BUY, SELL or SWAP.
type Signal struct {
	ID     string    `json:"id"`
	Holder WalletKey `json:"holder"`
	Nature string    `json:"nature"`
	Type   string    `json:"type"`
	Block  int64     `json:"block"`
	At     time.Time `json:"at"`
	Legs   []Leg     `json:"legs"`
}

// Leg is one token's part in a signal. An outflow has a negative Quantity.
type Leg struct {
	ID       string  `json:"token_id"`
	Token    string  `json:"token"`
	Quantity Decimal `json:"quantity"`
	Value    Decimal `json:"usd_value"`
	// Trade is its share of its trade's one value, where it has one. Value is the market's.
	Trade Decimal `json:"trade_usd,omitempty"`
}

// PnLPoint is the gain realised up to a time.
type PnLPoint struct {
	At       time.Time `json:"at"`
	Realized Decimal   `json:"realized_usd"`
}
