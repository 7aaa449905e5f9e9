package ops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// addWallets tracks all the wallets or none. It counts those that are new.
func addWallets(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	if cmd.Wallets == nil {
		cmd.Wallets = []monitor.WalletEntry{{WalletKey: cmd.Wallet, Owner: cmd.Owner, Since: cmd.Since}}
	}
	list := walletList{served: t.Wallets.History.Chains(), owners: map[store.Key]string{}}
	for _, entry := range cmd.Wallets {
		if err := list.add(entry); err != nil {
			return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, err)
		}
	}
	added, err := t.Wallets.Add(ctx, list.additions)
	if err != nil {
		return monitor.Result{}, err
	}
	result := monitor.Result{Count: int64(len(added)), Unchanged: int64(len(list.owners) - len(added)), Warning: list.warning()}
	switch {
	case len(list.owners) != 1:
		result.Message = fmt.Sprintf("Added %s; %s already tracked.", monitor.Counted(result.Count, "wallet"), monitor.Grouped(result.Unchanged))
	case len(added) == 1:
		result.Message = fmt.Sprintf("Added %s.", added[0])
	default:
		result.Message = alreadyTracked(ctx, t.Wallets, list.additions[0])
	}
	return result, nil
}

// walletList gathers the wallets of one addition.
type walletList struct {
	served    []wallet.Chain
	additions []syncer.Addition
	// owners has each wallet once, with its owner if it was given one.
	owners map[store.Key]string
	// mistyped is the warning about the first address that fails its checksum.
	mistyped string
}

func (l *walletList) add(entry monitor.WalletEntry) error {
	addition, err := syncer.ParseEntry(entry)
	if err != nil {
		return err
	}
	if l.mistyped == "" {
		l.mistyped = wallet.ChecksumWarning(entry.Address)
	}
	chains := []wallet.Chain{addition.Chain}
	if addition.EveryChain {
		chains = slices.DeleteFunc(slices.Clone(l.served), func(c wallet.Chain) bool { return c.IsEVM() != addition.Chain.IsEVM() })
	}
	if len(chains) == 0 {
		return fmt.Errorf("none of wallets.providers serves a chain that %s could be on: name the chain, or add a provider", addition.Wallet)
	}
	for _, addition.Chain = range chains {
		earlier := l.owners[addition.Key]
		if earlier != "" && addition.Owner != "" && earlier != addition.Owner {
			return fmt.Errorf("%s is given two owners, %q and %q: keep one", addition.Key, earlier, addition.Owner)
		}
		l.owners[addition.Key] = max(earlier, addition.Owner)
		l.additions = append(l.additions, addition)
	}
	if len(l.additions) > sheet.MaxWallets {
		return fmt.Errorf("on all their chains, those are more than %d wallets: add them in parts", sheet.MaxWallets)
	}
	return nil
}

func (l *walletList) warning() string {
	warnings := []string{l.mistyped}
	unserved, spellings := map[string]bool{}, map[string]string{}
	var alike string
	for _, a := range l.additions {
		if !slices.Contains(l.served, a.Chain) {
			unserved[string(a.Chain)] = true
		}
		if other := spellings[strings.ToLower(a.Owner)]; other != "" && other != a.Owner {
			alike = fmt.Sprintf("%q and %q are two owners, since letter case counts.", other, a.Owner)
		}
		spellings[strings.ToLower(a.Owner)] = a.Owner
	}
	warnings = append(warnings, alike)
	if len(unserved) > 0 {
		warnings = append(warnings, "Nothing is fetched on "+strings.Join(slices.Sorted(maps.Keys(unserved)), ", ")+" until one of wallets.providers serves it.")
	}
	return strings.Join(slices.DeleteFunc(warnings, func(w string) bool { return w == "" }), " ")
}

func alreadyTracked(ctx context.Context, w *service.Service, again syncer.Addition) string {
	inactive := w.CheckActive(ctx, again.Key)
	switch {
	case errors.Is(inactive, syncer.ErrBlacklisted):
		return inactive.Error()
	case !again.Since.IsZero():
		return again.String() + " is already tracked. Its older history is queued."
	case again.Owner != "":
		return again.String() + " is already tracked. Its owner is " + again.Owner + "."
	}
	return again.String() + " is already tracked."
}
