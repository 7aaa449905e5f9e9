package ops

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/correct"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

var (
	ownerName = word("owner", "the owner's `name`", func(c *monitor.Command) *string { return &c.Owner })

	correctionFlags = []Argument{
		word("action", "", func(c *monitor.Command) *string { return &c.Correction.Action }),
		word("token", "", func(c *monitor.Command) *string { return &c.Correction.Token }),
		word("counterparty", "", func(c *monitor.Command) *string { return &c.Correction.Counterparty }),
		word("price", "", func(c *monitor.Command) *string { return &c.Correction.Price }),
		word("nature", "", func(c *monitor.Command) *string { return &c.Correction.Nature }),
		word("cost", "", func(c *monitor.Command) *string { return &c.Correction.Cost }),
		word("acquired", "", func(c *monitor.Command) *string { return &c.Correction.Acquired }),
		word("spam", "", func(c *monitor.Command) *string { return &c.Correction.Spam }),
		word("note", "", func(c *monitor.Command) *string { return &c.Correction.Note }),
		toggle("ignore", "", func(c *monitor.Command) *bool { return &c.Correction.Ignore }),
	}
	correctionNumber = Argument{Name: "NUMBER", Read: func(typed string, into *monitor.Command) (err error) {
		into.Correction.ID, err = strconv.ParseInt(typed, 10, 64)
		if err != nil {
			return errors.New("want one of the numbers that basalt wallet corrections lists")
		}
		return nil
	}}
)

func setOwner(ctx context.Context, w *service.Service, key store.Key, cmd monitor.Command) error {
	owner, err := store.ParseOwner(cmd.Owner)
	if err == nil && owner == "" {
		err = errors.New("the owner's name is missing; to take an owner away, use basalt wallet disown")
	}
	if err != nil {
		return monitor.Classed(monitor.ErrInvalid, err)
	}
	return w.SetOwner(ctx, key, owner)
}

func clearOwner(ctx context.Context, w *service.Service, key store.Key, _ monitor.Command) error {
	return w.SetOwner(ctx, key, "")
}

// correctWallet counts the corrections that it made, and gives the number of the first.
func correctWallet(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	key, err := overview.Resolve(ctx, t.Wallets.Store, cmd.Wallet)
	if err != nil {
		return monitor.Result{}, err
	}
	made, err := correct.Apply(ctx, t.Wallets.Store, key, cmd.Correction)
	if err != nil {
		return monitor.Result{}, overview.Classify(err)
	}
	sentences := make([]string, len(made))
	for i, c := range made {
		sentences[i] = fmt.Sprintf("Correction %d: %s.", c.ID, c)
	}
	return monitor.Result{Message: strings.Join(sentences, " "), Count: int64(len(made)), ID: made[0].ID}, nil
}

func undoCorrection(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	tables, id := t.Wallets.Store, cmd.Correction.ID
	key, err := tables.CorrectedWallet(ctx, id)
	if cmd.Wallet.Address != "" {
		key, err = overview.Resolve(ctx, tables, cmd.Wallet)
	}
	var undone store.Correction
	if err == nil {
		err = tables.Edit(ctx, key, func(e *store.Edit) (err error) {
			undone, err = e.Undo(ctx, id)
			return err
		})
	}
	if errors.Is(err, store.ErrNoCorrection) {
		err = monitor.Classed(monitor.ErrNotFound, err)
	}
	if err != nil {
		return monitor.Result{}, err
	}
	return monitor.Result{Message: fmt.Sprintf("Undid correction %d (%s).", id, undone), Count: 1, ID: id}, nil
}
