package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// delivery is the part of a Moralis Streams body that can name a wallet.
type delivery struct {
	ChainID *loose `json:"chainId"`
	Block   struct {
		Number loose `json:"number"`
	} `json:"block"`
	Txs            []party `json:"txs"`
	TxsInternal    []party `json:"txsInternal"`
	ERC20Transfers []party `json:"erc20Transfers"`
	NFTTransfers   []party `json:"nftTransfers"`
	ERC20Approvals []party `json:"erc20Approvals"`
	Logs           []party `json:"logs"`
}

type party struct {
	From        string   `json:"from"`
	To          string   `json:"to"`
	FromAddress string   `json:"fromAddress"`
	ToAddress   string   `json:"toAddress"`
	Owner       string   `json:"owner"`
	Topic1      string   `json:"topic1"`
	Topic2      string   `json:"topic2"`
	TriggeredBy []string `json:"triggered_by"`
}

// loose is a number, which Moralis sends with or without quotes.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	if string(raw) != "null" {
		*l = loose(strings.Trim(string(raw), `"`))
	}
	return nil
}

// prompt is what a delivery asks for. The test ping has no addresses.
type prompt struct {
	chain     wallet.Chain
	block     int64
	addresses []string
}

func parse(body []byte) (p prompt, err error) {
	var d delivery
	if err := json.Unmarshal(body, &d); err != nil {
		return p, fmt.Errorf("the body is not a Moralis Streams delivery: %w", err)
	}
	parties := slices.Concat(d.Txs, d.TxsInternal, d.ERC20Transfers, d.NFTTransfers, d.ERC20Approvals, d.Logs)
	switch {
	case d.ChainID == nil:
		return p, errors.New("the body is not a Moralis Streams delivery: it has no chainId")
	case *d.ChainID == "" && len(parties) == 0:
		return p, nil
	}
	if p.chain, err = wallet.ParseChain(string(*d.ChainID)); err != nil || !p.chain.IsEVM() {
		return p, fmt.Errorf("chainId is %.40q: want an EVM chain id such as 0x1", *d.ChainID)
	}
	if d.Block.Number != "" {
		if p.block, err = strconv.ParseInt(string(d.Block.Number), 10, 64); err != nil || p.block < 0 || p.block > span.MaxHeight {
			return p, fmt.Errorf("block.number is %.40q: want a block number", d.Block.Number)
		}
	}
	for _, party := range parties {
		for _, given := range append(party.TriggeredBy, party.From, party.To, party.FromAddress, party.ToAddress,
			party.Owner, topicAddress(party.Topic1), topicAddress(party.Topic2)) {
			// What is no address, such as the recipient of a contract creation, is no wallet of ours.
			if given == "" {
				continue
			}
			if address, err := p.chain.Address(given); err == nil {
				p.addresses = append(p.addresses, address)
			}
		}
	}
	slices.Sort(p.addresses)
	p.addresses = slices.Compact(p.addresses)
	return p, nil
}

func topicAddress(topic string) string {
	if digits, ok := strings.CutPrefix(topic, "0x000000000000000000000000"); ok {
		return "0x" + digits
	}
	return ""
}
