package widget

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
)

// Health shows an endpoint's standing by glyph, word and colour.
func Health(h monitor.Health) draw.Line {
	switch h {
	case monitor.Healthy:
		return draw.Good.F("● %s", h)
	case monitor.Degraded:
		return draw.Warn.F("▲ %s", h)
	case monitor.Cooling:
		return draw.Warn.F("◐ %s", h)
	case monitor.Down:
		return draw.Bad.F("✕ %s", h)
	default:
		return draw.Dim.F("○ %s", h)
	}
}

// Key shows a key and what it does.
func Key(key, does string) draw.Line {
	return draw.Cat((draw.Accent | draw.Bold).S(key), draw.Dim.S(" "+does))
}
