package cosmos

// TxDetail is what a Filter with TxDetails keeps of a transaction.
type TxDetail struct {
	Raw                []byte // without a wrapper of Celestia's
	GasWanted, GasUsed int64
	// Codespace and Log say why the transaction failed. They are empty if it did not.
	Codespace, Log string
	// Decoded is the JSON of its messages, where the node has rendered that anyway.
	Decoded [][]byte
}

// MaxLog is the most bytes that are kept of a TxDetail's Log.
const MaxLog = 16 << 10

// LogText returns a node's text as its RPC would give it, with U+FFFD for each byte that is not
// UTF-8, and cut to MaxLog.
func LogText(text []byte) string {
	var kept []byte
	for _, r := range string(text[:min(len(text), 2*MaxLog)]) {
		if len(kept) >= MaxLog {
			break
		}
		kept = append(kept, string(r)...)
	}
	return string(kept)
}
