package monitor

// The commands on owners and corrections, each with the fields of Command that it reads.
const (
	SetOwner       Op = "set_owner"       // Wallet, Owner
	ClearOwner     Op = "clear_owner"     // Wallet
	CorrectWallet  Op = "correct_wallet"  // Wallet, Correction
	UndoCorrection Op = "undo_correction" // Correction.ID; a Wallet, if given, must be its own
)

// EveryChain is the chain of a wallet that is to be added on all the served chains that its address fits.
const EveryChain = "all"

// Correction is what an operator says of a wallet's history, as typed.
type Correction struct {
	// Action is an action's id, a signal's id or a transaction's hash. Token, an address or a
	// symbol, narrows that or stands alone. Counterparty stands alone, and takes a Nature.
	Action       string `json:"action,omitempty"`
	Token        string `json:"token,omitempty"`
	Counterparty string `json:"counterparty,omitempty"`

	// Price is in dollars for a whole token, and Cost for a whole lot, which was Acquired on a date.
	Price    string `json:"price,omitempty"`
	Cost     string `json:"cost,omitempty"`
	Acquired string `json:"acquired,omitempty"`
	Nature   string `json:"nature,omitempty"`
	Spam     string `json:"spam,omitempty"` // yes or no
	Ignore   bool   `json:"ignore,omitempty"`
	Note     string `json:"note,omitempty"`

	// ID is the number of the correction to undo.
	ID int64 `json:"id,omitempty"`
}
