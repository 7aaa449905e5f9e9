package solanarpc

import (
	"context"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// maxVersion is the newest format of transaction. A node refuses any that is newer than this says.
const maxVersion = 1

type transaction struct {
	Slot wire.Scalar `json:"slot"`
	Time wire.Scalar `json:"blockTime"`
	Meta struct {
		Fee        wire.Scalar    `json:"fee"`
		Before     []wire.Scalar  `json:"preBalances"`
		After      []wire.Scalar  `json:"postBalances"`
		TokensWere []tokenBalance `json:"preTokenBalances"`
		TokensAre  []tokenBalance `json:"postTokenBalances"`
		Loaded     struct {
			Writable []string `json:"writable"`
			Readonly []string `json:"readonly"`
		} `json:"loadedAddresses"`
	} `json:"meta"`
	Transaction struct {
		Signatures []string `json:"signatures"`
		Message    struct {
			Keys []string `json:"accountKeys"`
		} `json:"message"`
	} `json:"transaction"`
}

type tokenBalance struct {
	Account int    `json:"accountIndex"`
	Mint    string `json:"mint"`
	Owner   string `json:"owner"`
	Held    struct {
		Amount   wire.Scalar `json:"amount"`
		Decimals wire.Scalar `json:"decimals"`
	} `json:"uiTokenAmount"`
}

func (n *Node) transaction(ctx context.Context, s signature) (*transaction, error) {
	t, err := wire.Call[transaction](ctx, n.client, "getTransaction", s.Signature,
		config{Commitment: finalized, Encoding: "json", MaxVersion: new(maxVersion)})
	return &t, err
}

// apply records the change in the wallet's balances, and returns its token
// accounts in the transaction. A failed transaction needs no rule of its own:
// its balances show just the fee.
//
// The lamports of the wallet's token accounts count as its own, so that rent
// cancels when one is opened or closed.
func (t *transaction) apply(c *wire.Check, tx *wallet.Tx, known map[string]bool) (accounts []string) {
	meta := &t.Meta
	keys := slices.Concat(t.Transaction.Message.Keys, meta.Loaded.Writable, meta.Loaded.Readonly)
	switch signatures := t.Transaction.Signatures; {
	case len(signatures) == 0 || signatures[0] != tx.Hash || c.Int("slot", t.Slot) != tx.Block:
		c.Failf("asked for transaction %s of slot %d and got another", tx.Hash, tx.Block)
		return nil
	case len(keys) == 0 || len(keys) != len(meta.Before) || len(keys) != len(meta.After):
		c.Failf("transaction %s has %d accounts, %d balances before and %d after", tx.Hash, len(keys), len(meta.Before), len(meta.After))
		return nil
	}
	tx.Time = c.Unix("blockTime", t.Time)

	coin := tx.Network.Coin()
	if keys[0] == tx.Wallet {
		tx.Fee = c.Amount("fee", meta.Fee)
		tx.Change(coin, tx.Fee)
	}
	for _, side := range []struct {
		sign     *big.Int
		lamports []wire.Scalar
		tokens   []tokenBalance
	}{{big.NewInt(-1), meta.Before, meta.TokensWere}, {big.NewInt(1), meta.After, meta.TokensAre}} {
		signed := func(amount wire.Scalar) *big.Int { return new(big.Int).Mul(side.sign, c.Amount("a balance", amount)) }
		if i := slices.Index(keys, tx.Wallet); i >= 0 {
			tx.Change(coin, signed(side.lamports[i]))
		}
		for _, token := range side.tokens {
			if token.Account < 0 || token.Account >= len(keys) {
				c.Failf("transaction %s has a token balance of account %d of %d", tx.Hash, token.Account, len(keys))
				return nil
			}
			// Transactions from before 2022 name no owner.
			account := keys[token.Account]
			if token.Owner != tx.Wallet && (token.Owner != "" || !known[account]) {
				continue
			}
			if account != tx.Wallet {
				accounts = append(accounts, c.Address(account))
				tx.Change(coin, signed(side.lamports[token.Account]))
			}
			ChangeToken(tx, c.Asset(token.Mint, token.Held.Decimals, ""), signed(token.Held.Amount))
		}
	}
	// Token balances are listed only where a token program runs, so plain SOL sent to a token account has none.
	for i, key := range keys {
		if known[key] && key != tx.Wallet && !t.hasTokenBalance(i) && meta.Before[i] != "0" {
			tx.Change(coin, new(big.Int).Sub(c.Amount("a balance", meta.After[i]), c.Amount("a balance", meta.Before[i])))
		}
	}
	return accounts
}

func (t *transaction) hasTokenBalance(account int) bool {
	isIts := func(b tokenBalance) bool { return b.Account == account }
	return slices.ContainsFunc(t.Meta.TokensWere, isIts) || slices.ContainsFunc(t.Meta.TokensAre, isIts)
}

// ChangeToken records a change in a token account whose lamports are recorded
// too. Wrapped SOL is a part of those lamports, and must not count twice.
func ChangeToken(tx *wallet.Tx, asset wallet.Asset, amount *big.Int) {
	tx.Change(asset, amount)
	if asset.Token == tx.Network.Wrapped {
		tx.Change(tx.Network.Coin(), new(big.Int).Neg(amount))
	}
}
