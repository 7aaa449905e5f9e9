package fromproto

import (
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// Form is the message in which a node has stored a block's results. A chain that upgraded has
// both under the same kind of key, and nothing says which is which.
type Form int

const (
	// Legacy is ABCIResponses, until 0.37: each transaction's result, EndBlock's, and BeginBlock's.
	Legacy Form = iota
	// Finalize is FinalizeBlock's response, since 0.38: each event of the block, each transaction's
	// result, each validator update, the consensus parameters, and the app hash.
	Finalize
)

// The fields of the two forms.
const (
	legacyTx, legacyEnd, legacyBegin                           = 1, 2, 3
	finalizeEvent, finalizeTx, finalizeParams, finalizeAppHash = 1, 2, 4, 5
)

// FormOf tells the form of the stored results of a block with so many transactions.
//
// CometBFT goes by the app hash, and misreads a response that has none if it also parses as the
// other form. So this goes by every field. It does not ask which form has the right number of
// results, or those of another block could pass for the other form with no events.
func FormOf(results []byte, txs int) Form {
	var firsts, seconds, thirds int
	message := protoscan.Of(results)
	for field := range message.Fields() {
		switch field {
		case legacyTx:
			firsts++
			if beginsWithText(message.Bytes()) {
				return Finalize // an event's type, where a transaction's result has its code
			}
		case legacyEnd:
			seconds++
		case legacyBegin:
			thirds++
			if isValidatorUpdate(message.Bytes()) {
				return Finalize
			}
		case finalizeParams, finalizeAppHash:
			return Finalize
		}
	}
	// A node always writes one EndBlock and one BeginBlock, though CometBFT reads results without.
	lacksBegin := thirds == 0 && (firsts == 0 || firsts != txs)
	if seconds > 1 || thirds > 1 || lacksBegin {
		return Finalize
	}
	return Legacy
}

func beginsWithText(message []byte) bool {
	field, wireType, _ := protowire.ConsumeTag(message)
	return field == 1 && wireType == protowire.BytesType
}

// isValidatorUpdate tells one from a BeginBlock response, which has only events, in field 1.
// An update has a power or a key in other fields, unless it removes a validator before CometBFT 1.0.
// Then field 1 wraps a public key, which is not text as an event's type is.
func isValidatorUpdate(third []byte) bool {
	const ed25519 = 1 // an event's type has the same number
	message := protoscan.Of(third)
	for field := range message.Fields() {
		if field != 1 {
			return true
		}
		inner, content, rest, err := cutField(message.Bytes())
		if err != nil || len(rest) > 0 {
			continue
		}
		if inner == ed25519 && !utf8.Valid(content) || inner != ed25519 && !beginsWithText(content) {
			return true
		}
	}
	return false
}
