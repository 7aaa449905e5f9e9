package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrQuestion means that a list was asked for in a way that it cannot be given.
var ErrQuestion = errors.New("cannot list that")

// Order is what a list is sorted by. Its zero value is the list's own order.
type Order struct {
	By         string
	Descending bool
}

// ParseOrder reads a name, with a minus before it for the greatest first. A bare asc or desc turns the list's own order.
func ParseOrder(s string) Order {
	s = strings.ToLower(strings.TrimSpace(s))
	switch s {
	case "asc", "oldest":
		return Order{}
	case "desc", "newest":
		return Order{Descending: true}
	}
	name, descending := strings.CutPrefix(s, "-")
	return Order{strings.ReplaceAll(strings.TrimSuffix(name, "_usd"), "realised", "realized"), descending}
}

func (o Order) direction() string {
	if o.Descending {
		return " DESC"
	}
	return ""
}

// choose returns the choice that an order names.
func choose[T any](o Order, choices map[string]T) (T, error) {
	chosen, known := choices[o.By]
	if known {
		return chosen, nil
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(choices)), func(name string) bool { return name == "" })
	return chosen, fmt.Errorf("%w: sort is %.40q: want one of %s, with a minus before it for the greatest first", ErrQuestion, o.By, strings.Join(names, ", "))
}

// byDollars makes an amount the first part of a [place], to a hundredth of a cent. An unknown is below all others.
func byDollars(usd string) string {
	return `greatest(-9e18, least(9e18, coalesce(` + usd + ` * 10000, -9e18)))::bigint`
}

// pageByOffset pages a list whose order changes with time, and whose cursor therefore only counts.
func pageByOffset[T any](p Paging, list func(offset, limit int64) ([]T, error)) (Page[T], error) {
	at, err := parseCursor(p.Cursor)
	if err != nil || at.tie != "" {
		return Page[T]{}, ErrCursor
	}
	offset := max(at.block, 0)
	items, err := list(offset, int64(p.Limit)+1)
	if len(items) <= p.Limit {
		return Page[T]{Items: items}, err
	}
	return Page[T]{Items: items[:p.Limit], Next: place{block: offset + int64(p.Limit)}.cursor()}, err
}
