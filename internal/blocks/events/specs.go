package events

import "github.com/basalt-indexer/basalt/internal/readable"

// Described is a Handler that has several tables, or one with a key of its own.
type Described interface {
	Specs() []readable.Spec
}

// Specs says how each of a handler's tables is read.
func Specs(h Handler) []readable.Spec {
	if described, ok := h.(Described); ok {
		return described.Specs()
	}
	return []readable.Spec{h.Table().Spec(h.Name())}
}

// Spec says how the table is read.
func (t Table) Spec(handler string) readable.Spec {
	spec := readable.Spec{Name: t.Name, Handler: handler, Key: []string{readable.Height, "event_idx", "record_idx"}, Time: "timestamp"}
	if t.Key != nil {
		spec.Key = t.Key
	}
	for _, column := range t.Columns {
		if column.Type == Dictionary {
			dict := t.Dicts[column.Dict]
			spec.Names = append(spec.Names, readable.Name{Column: column.Name, Dictionary: dict.Name(), Text: dict.Column()})
		}
	}
	return spec
}
