package cosmos

// Address is a validator's consensus address. The zero Address is one that is not known.
type Address [20]byte

// AddressFrom returns the address that bytes spell, or the zero Address if they are of another length.
func AddressFrom(bytes []byte) Address {
	if len(bytes) != len(Address{}) {
		return Address{}
	}
	return Address(bytes)
}

// Known reports whether a is not the zero Address.
func (a Address) Known() bool { return a != Address{} }

// FlagAbsent is the BlockIDFlag of a validator that gave no vote. Those of votes are higher.
const FlagAbsent = 1

// MaxValidators is the most in one set. CometBFT counts no more votes than that.
const MaxValidators = 10_000

// Consensus is what a Filter with Consensus keeps of who made a block.
type Consensus struct {
	Proposer      Address
	ValidatorHash Hash // of the set that signs this block
	// Votes are those for the block before, one for each of its validators, in their order.
	Votes []Vote
}

// Vote is one validator's place in a commit. A vote for no block counts as signed, as it does
// for slashing. A commit does not name those who are absent, so their Address may not be known.
type Vote struct {
	Address Address
	Signed  bool
}

// Validator is what the staking module says of one.
type Validator struct {
	Address           Address
	Operator, Moniker string
}
