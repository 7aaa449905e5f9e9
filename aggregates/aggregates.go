// Package aggregates embeds the SQL files that ship with Basalt, so that an
// installed binary needs no copy of this folder.
package aggregates

import "embed"

// Shipped holds this folder's SQL files as they were at build time.
//
//go:embed *.sql
var Shipped embed.FS
