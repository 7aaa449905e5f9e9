package sim

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

const ed25519Key = "/cosmos.crypto.ed25519.PubKey"

var monikers = strings.Fields(`Obsidian Pumice Tephra Caldera Gabbro Olivine Scoria Andesite Rhyolite Fumarole Lahar Dacite`)

// signer is a validator of a Decodable chain.
type signer struct {
	key, address      []byte
	operator, moniker string
}

func newSigners(d dice, count int) (signers []signer) {
	for i := range count {
		key := d.bytes(32)
		digest := sha256.Sum256(key)
		moniker := monikers[i%len(monikers)]
		if i >= len(monikers) {
			moniker += fmt.Sprint(" ", i/len(monikers)+1)
		}
		signers = append(signers, signer{key: key, address: digest[:20], operator: spell("lava@valoper", d.bytes(20)), moniker: moniker})
	}
	return signers
}

// Signature says whether a validator's vote is in the commit that a block carries.
type Signature struct {
	Address, Moniker string // the address is in hex
	Signed           bool
}

// Signatures says which validators signed at a height of a Decodable chain. The first block has
// no signatures.
func (c *Chain) Signatures(height int64) (all []Signature) {
	for i, s := range c.signersAt(height) {
		all = append(all, Signature{fmt.Sprintf("%X", s.address), s.moniker, c.signed(height, i)})
	}
	return all
}

func (c *Chain) signersAt(height int64) []signer {
	if height == c.opts.First {
		return nil
	}
	return c.cast.signers
}

// signed has the last validator go away for stretches, the one before it miss every tenth block,
// and the others few.
func (c *Chain) signed(height int64, validator int) bool {
	luck := newDice(c.noise(height, saltCommit), uint64(validator)).IntN(500)
	switch len(c.cast.signers) - validator {
	case 1:
		return height/25%7 != 3
	case 2:
		return luck >= 50
	default:
		return luck > 0
	}
}

func (c *Chain) proposer(height int64) []byte {
	if len(c.cast.signers) == 0 {
		return emptyHash[:20]
	}
	return c.cast.signers[height%int64(len(c.cast.signers))].address
}

// writeVotes leaves out the address of a validator that is absent, as a node does.
func (c *Chain) writeVotes(w wire, height int64, s spelling) {
	for i, v := range c.signersAt(height) {
		w.comma(i).text(`{"block_id_flag":`)
		if !c.signed(height, i) {
			w.text(s.choose(`1,"validator_address":""`, `"BLOCK_ID_FLAG_ABSENT","validator_address":null`), `,"timestamp":"0001-01-01T00:00:00Z","signature":null}`)
			continue
		}
		w.text(s.choose("2", `"BLOCK_ID_FLAG_COMMIT"`), `,"validator_address":"`).hash(v.address, s)
		w.text(`","timestamp":"`).time(c.TimeOf(height)).text(`","signature":"`).hash(v.key, lcdSpelling).text(`"}`)
	}
}

// validatorSet is a page of the set, which never changes. The first page is number 1.
func (c *Chain) validatorSet(height int64, page int, s spelling) func(wire) {
	all := c.cast.signers
	listed := all[min(len(all), (page-1)*maxPageSize):min(len(all), page*maxPageSize)]
	return literal(fmt.Sprintf(`{"block_height":"%d","validators":[%s],"total":"%d"}`, height, joinJSON(listed, func(v signer) string {
		return `{"address":"` + s.choose(fmt.Sprintf("%X", v.address), spell("lava@valcons", v.address)) + `","voting_power":"10"}`
	}), len(all)))
}

// staked is the staking module's list, as the LCD gives it.
func (c *Chain) staked() string {
	return `{"validators":[` + joinJSON(c.cast.signers, func(v signer) string {
		return fmt.Sprintf(`{"operator_address":%q,"consensus_pubkey":{"@type":%q,"key":%q},"description":{"moniker":%q}}`,
			v.operator, ed25519Key, base64.StdEncoding.EncodeToString(v.key), v.moniker)
	}) + `],"pagination":{"next_key":null,"total":"0"}}`
}

const bech32Alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"

// spell returns 20 bytes as an address in Bech32.
func spell(prefix string, data []byte) string {
	var checked []byte
	for _, c := range []byte(prefix) {
		checked = append(checked, c>>5)
	}
	checked = append(checked, 0)
	for _, c := range []byte(prefix) {
		checked = append(checked, c&31)
	}
	groups := make([]byte, 32+6)
	for bit := range 160 {
		groups[bit/5] |= data[bit/8] >> (7 - bit%8) & 1 << (4 - bit%5)
	}
	sum := uint32(1)
	for _, group := range append(checked, groups...) {
		top := sum >> 25
		sum = sum&0x1ffffff<<5 ^ uint32(group)
		for i, generator := range []uint32{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			sum ^= generator * (top >> i & 1)
		}
	}
	for i := range 6 {
		groups[32+i] = byte((sum ^ 1) >> (25 - 5*i) & 31)
	}
	for i, group := range groups {
		groups[i] = bech32Alphabet[group]
	}
	return prefix + "1" + string(groups)
}
