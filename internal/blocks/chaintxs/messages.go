package chaintxs

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// Messages is the handler of chain_messages. A Keeper gives it types as they are learned.
type Messages struct {
	base
	settings config.ChainMessages
	types    atomic.Pointer[codec.Types]
}

func newMessages(settings config.ChainMessages) *Messages {
	m := &Messages{settings: settings, base: newBase(MessagesName, cosmos.Filter{Messages: true}, []string{"msg_index"},
		events.Column{Name: "msg_index", Type: events.Integer32},
		events.Column{Name: "type", Type: events.Text},
		events.Column{Name: "body", Type: events.Document},
		events.Column{Name: "undecoded", Type: events.Text},
		events.Column{Name: "raw", Type: events.Binary},
	)}
	m.types.Store(codec.NewTypes(nil, ""))
	return m
}

// Setup implements events.Handler. It also stores the types of the configured descriptor sets.
func (m *Messages) Setup(ctx context.Context, db *pg.DB) error {
	given, err := readSets(m.settings.DescriptorSets)
	if err != nil {
		return err
	}
	if err := m.base.Setup(ctx, db); err != nil {
		return err
	}
	if _, err := saveTypes(ctx, db, given, fromFile); err != nil {
		return err
	}
	return m.Load(ctx, db)
}

// Load implements events.Loader.
func (m *Messages) Load(ctx context.Context, db *pg.DB) error {
	types, err := loadTypes(ctx, db)
	if err == nil {
		m.types.Store(types)
	}
	return err
}

// HasTypes reports whether any type is known.
func (m *Messages) HasTypes() bool { return m.types.Load().Len() > 0 }

// NewBlockDecoder implements events.BlockHandler.
func (m *Messages) NewBlockDecoder() events.BlockDecoder {
	decoder := m.types.Load().NewDecoder()
	return eachEntry(func(e *entry, rows *events.Rows) {
		for i, message := range e.messages {
			if matches(m.settings.LeaveOut, message.typeURL) {
				continue
			}
			var stored content
			if !matches(m.settings.WithoutBody, message.typeURL) {
				stored = decode(decoder, message, e.decodedByNode(i))
			}
			e.begin(rows)
			rows.Int32(int32(i))
			rows.Text(message.typeURL)
			rows.JSON(stored.body)
			rows.Parse(events.Text, 0, "undecoded", stored.undecoded)
			rows.Bytes(stored.raw)
		}
	})
}

// matches reports whether any of the config's patterns matches a type.
func matches(patterns []string, typeURL []byte) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.TrimPrefix(string(typeURL), "/")) // the config has checked the pattern
		return matched
	})
}

// decodedByNode returns the LCD's JSON of a message, or nil.
func (e *entry) decodedByNode(index int) []byte {
	if len(e.Decoded) != len(e.messages) {
		return nil
	}
	return e.Decoded[index]
}

// content is the last three columns of a message. nil is NULL.
type content struct{ body, undecoded, raw []byte }

// decode goes by the descriptors wherever they are enough, so that every kind of source gives the
// same row, and otherwise by the node's own decoding, if there is one.
func decode(decoder *codec.Decoder, message packed, byNode []byte) (c content) {
	body, outcome := decoder.Decode(message.typeURL, message.value)
	if outcome.Problem != "" && byNode != nil && len(byNode) <= codec.MaxBody {
		if cleaned, exact, ok := codec.Clean(nil, byNode); ok {
			body, outcome = cleaned, codec.Outcome{Altered: !exact}
		}
	}
	c.body = body
	if outcome.Problem != "" {
		c.undecoded = []byte(outcome.Problem)
	}
	if outcome != (codec.Outcome{}) {
		c.raw = message.value
	}
	return c
}
