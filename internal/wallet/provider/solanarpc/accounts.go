package solanarpc

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/mr-tron/base58"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// tokenPrograms are Token and Token-2022, whose accounts start alike.
var tokenPrograms = []string{"TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA", "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"}

// The layout of a token account (mint, owner, amount) and of a mint.
const (
	mintEnd, amountStart, amountEnd = 32, 64, 72
	decimalsStart                   = 44
	mintsPerCall                    = 100
)

type dataSlice struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
}

type inContext[T any] struct {
	Value *T `json:"value"`
}

// value makes a call whose result comes with the slot that it was read at.
func value[T any](ctx context.Context, n *Node, method string, params ...any) (v T, err error) {
	reply, err := wire.Call[inContext[T]](ctx, n.client, method, params...)
	if err != nil {
		return v, err
	}
	if reply.Value == nil {
		return v, fleet.Faultf(fleet.BadReply, "%s has no value", method)
	}
	return *reply.Value, nil
}

type account struct {
	Lamports wire.Scalar `json:"lamports"`
	Data     [2]string   `json:"data"` // the text and its encoding
}

// bytes returns at least length bytes, which are zeros after a failure.
func (a *account) bytes(c *wire.Check, length int) []byte {
	raw, err := base64.StdEncoding.DecodeString(a.Data[0])
	if err != nil || len(raw) < length {
		c.Failf("an account's data is not %d bytes in base64", length)
		return make([]byte, length)
	}
	return raw
}

type tokenAccount struct {
	address, mint    string
	lamports, amount *big.Int
}

// tokenAccounts lists the wallet's open token accounts.
func (n *Node) tokenAccounts(ctx context.Context, owner string) ([]tokenAccount, error) {
	type filter struct {
		Program string `json:"programId"`
	}
	type keyed struct {
		Address string  `json:"pubkey"`
		Account account `json:"account"`
	}
	c := wire.Check{Chain: wallet.Solana}
	var accounts []tokenAccount
	for _, program := range tokenPrograms {
		rows, err := value[[]keyed](ctx, n, "getTokenAccountsByOwner", owner, filter{program}, config{Commitment: finalized, Encoding: "base64"})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			raw := row.Account.bytes(&c, amountEnd)
			accounts = append(accounts, tokenAccount{
				address: c.Address(row.Address), mint: base58.Encode(raw[:mintEnd]),
				lamports: c.Amount("lamports", row.Account.Lamports),
				amount:   new(big.Int).SetUint64(binary.LittleEndian.Uint64(raw[amountStart:])),
			})
		}
	}
	return accounts, c.Err()
}

// AddOpenAccounts adds the wallet's open token accounts to those of a batch.
func (n *Node) AddOpenAccounts(ctx context.Context, b *provider.Batch) error {
	open, err := n.tokenAccounts(ctx, b.Wallet)
	for _, account := range open {
		b.Accounts = append(b.Accounts, account.address)
	}
	return err
}

// Balances lists the wallet's holdings. As in its history, the lamports of its
// token accounts, wrapped SOL among them, count as SOL.
func (n *Node) Balances(ctx context.Context, address string, _ []string) ([]wallet.Balance, error) {
	lamports, err := value[wire.Scalar](ctx, n, "getBalance", address, config{Commitment: finalized})
	if err != nil {
		return nil, err
	}
	accounts, err := n.tokenAccounts(ctx, address)
	if err != nil {
		return nil, err
	}
	c, network := wire.Check{Chain: wallet.Solana}, wallet.Solana.Network()
	sol := c.Amount("the balance", lamports)
	for _, a := range accounts {
		sol.Add(sol, a.lamports)
	}
	balances := []wallet.Balance{{Asset: network.Coin(), Amount: sol}}
	held := slices.DeleteFunc(accounts, func(a tokenAccount) bool { return a.amount.Sign() == 0 || a.mint == network.Wrapped })
	for group := range slices.Chunk(held, mintsPerCall) {
		mints := make([]string, len(group))
		for i, a := range group {
			mints[i] = a.mint
		}
		decimals, err := value[[]account](ctx, n, "getMultipleAccounts", mints,
			config{Commitment: finalized, Encoding: "base64", Slice: &dataSlice{decimalsStart, 1}})
		if err != nil {
			return nil, err
		}
		if len(decimals) != len(group) {
			return nil, fleet.Faultf(fleet.BadReply, "asked for %d mints and got %d", len(group), len(decimals))
		}
		for i, a := range group {
			balances = append(balances, wallet.Balance{Asset: wallet.Asset{Token: a.mint, Decimals: int(decimals[i].bytes(&c, 1)[0])}, Amount: a.amount})
		}
	}
	return balances, c.Err()
}
