package commit

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// SetUp creates or upgrades what a Writer for the handlers writes to, but for the coverage.
func SetUp(ctx context.Context, db *pg.DB, handlers ...events.Handler) error {
	if err := changelog.Migrate(ctx, db); err != nil {
		return err
	}
	if err := hashes.Migrate(ctx, db); err != nil {
		return err
	}
	if err := expired.Migrate(ctx, db); err != nil {
		return err
	}
	for _, h := range handlers {
		if err := h.Setup(ctx, db); err != nil {
			return fmt.Errorf("set up %s: %w", h.Name(), err)
		}
	}
	return nil
}
