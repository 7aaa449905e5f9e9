package rewards

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
)

// kind is the source_kind column.
type kind int16

const (
	boost kind = iota
	pools
	subscription
	totalOnly
)

// reward is one provider's amount of one denom from one source.
type reward struct {
	source
	units *big.Int
}

// source is where a reward comes from, and in which denom.
type source struct {
	kind        kind
	spec, denom string
}

// nothingToClaim recognises the error that the chain gives for an address that is no provider.
func nothingToClaim(message string) bool {
	return strings.Contains(message, "cannot estimate rewards, cannot get claimable rewards after distribution") ||
		strings.Contains(message, "cannot get claimable rewards") && strings.Contains(message, "not found")
}

// parseEstimate reads a reply of estimated_provider_rewards for a height. Amounts that share a source are added.
func parseEstimate(body []byte, height int64) ([]reward, error) {
	var reply struct {
		Info []struct {
			Source string     `json:"source"`
			Amount []lcd.Coin `json:"amount"`
		} `json:"info"`
		Total []lcd.Coin `json:"total"`
		// Recommended is the block before the last payout, so never past the state that was read.
		Recommended json.Number `json:"recommended_block"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	if reply.Info == nil && reply.Total == nil {
		return nil, errors.New("it has neither info nor total")
	}
	if block, err := reply.Recommended.Int64(); err == nil && block > height {
		return nil, lcd.WrongHeight(height, "one past "+reply.Recommended.String())
	}
	var itemised, total tally
	for _, info := range reply.Info {
		if err := itemised.add(parseSource(info.Source), info.Amount); err != nil {
			return nil, err
		}
	}
	if err := total.add(source{kind: totalOnly}, reply.Total); err != nil {
		return nil, err
	}
	switch {
	case len(itemised.rewards) == 0:
		return total.rewards, nil
	case len(total.rewards) == 0:
		return itemised.rewards, nil
	}
	return itemised.rewards, checkSum(itemised.rewards, total.rewards)
}

// parseSource reads "Boost: ETH1".
func parseSource(label string) source {
	name, spec, found := strings.Cut(label, ": ")
	switch {
	case !found:
		return source{kind: subscription, spec: label}
	case name == "Boost":
		return source{kind: boost, spec: spec}
	case name == "Pools":
		return source{kind: pools, spec: spec}
	}
	return source{kind: subscription, spec: spec}
}

// tally adds up amounts by source, in the order in which the sources first appear.
type tally struct {
	rewards []reward
	units   map[source]*big.Int
}

func (t *tally) add(from source, coins []lcd.Coin) error {
	if t.units == nil {
		t.units = map[source]*big.Int{}
	}
	for _, coin := range coins {
		units, err := coin.Units()
		if err != nil {
			return err
		} else if coin.Denom == "" {
			return errors.New("an amount has no denom")
		}
		from.denom = coin.Denom
		if sum := t.units[from]; sum != nil {
			sum.Add(sum, units)
		} else {
			t.units[from] = units
			t.rewards = append(t.rewards, reward{from, units})
		}
	}
	return nil
}

// checkSum repeats the chain's own check, which a reply that lost an entry fails.
func checkSum(itemised, total []reward) error {
	left := map[string]*big.Int{}
	add := func(denom string, units *big.Int) {
		left[denom] = new(big.Int).Add(cmp.Or(left[denom], new(big.Int)), units)
	}
	for _, r := range total {
		add(r.denom, r.units)
	}
	for _, r := range itemised {
		add(r.denom, new(big.Int).Neg(r.units))
	}
	for denom, difference := range left {
		if difference.Sign() != 0 {
			return fmt.Errorf("its amounts of %.80q do not add up to its total", denom)
		}
	}
	return nil
}
