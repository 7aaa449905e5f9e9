package logs

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
)

// handler redacts a record before it is encoded, so that no escaping can
// disguise a secret, and copies it to the ring.
type handler struct {
	next     slog.Handler
	ring     *Ring
	redactor *redact.Redactor

	group  string  // the open groups, each followed by a dot
	fields []Field // from WithAttrs
}

func (h *handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h *handler) Handle(ctx context.Context, r slog.Record) error {
	clean := slog.NewRecord(r.Time, r.Level, h.redactor.Redact(r.Message), r.PC)
	fields := slices.Clone(h.fields)
	r.Attrs(func(a slog.Attr) bool {
		a = h.redact(a)
		clean.AddAttrs(a)
		fields = appendFields(fields, h.group, a)
		return true
	})
	h.ring.add(Line{Time: r.Time, Level: r.Level, Message: clean.Message, Fields: fields})
	return h.next.Handle(ctx, clean)
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	child := *h
	child.fields = slices.Clone(h.fields)
	clean := make([]slog.Attr, len(attrs))
	for i, a := range attrs {
		clean[i] = h.redact(a)
		child.fields = appendFields(child.fields, h.group, clean[i])
	}
	child.next = h.next.WithAttrs(clean)
	return &child
}

func (h *handler) WithGroup(name string) slog.Handler {
	if name == "" {
		return h
	}
	child := *h
	child.group += name + "."
	child.next = h.next.WithGroup(name)
	return &child
}

// redact turns values of arbitrary types into text, since only text can be
// searched. Durations become text too: JSON would give them in nanoseconds.
func (h *handler) redact(a slog.Attr) slog.Attr {
	a.Value = a.Value.Resolve()
	if a.Equal(slog.Attr{}) {
		return a
	}
	a.Key = h.redactor.Redact(a.Key)
	switch a.Value.Kind() {
	case slog.KindString, slog.KindAny, slog.KindDuration:
		s := a.Value.String()
		if raw, ok := a.Value.Any().([]byte); ok {
			s = string(raw)
		}
		a.Value = slog.StringValue(h.redactor.Redact(s))
	case slog.KindGroup:
		members := slices.Clone(a.Value.Group())
		for i := range members {
			members[i] = h.redact(members[i])
		}
		a.Value = slog.GroupValue(members...)
	}
	return a
}

// appendFields flattens a, naming the members of groups group.key.
func appendFields(fields []Field, group string, a slog.Attr) []Field {
	if a.Equal(slog.Attr{}) {
		return fields
	}
	if a.Value.Kind() != slog.KindGroup {
		return append(fields, Field{Key: group + a.Key, Value: a.Value.String()})
	}
	if a.Key != "" {
		group += a.Key + "."
	}
	for _, member := range a.Value.Group() {
		fields = appendFields(fields, group, member)
	}
	return fields
}

// Field is one attribute of a line, as text.
type Field struct{ Key, Value string }

// String gives key=value, quoting a value that would not read as one word.
func (f Field) String() string {
	if f.Value == "" || strings.ContainsAny(f.Value, " \t\r\n\"=") {
		return f.Key + "=" + strconv.Quote(f.Value)
	}
	return f.Key + "=" + f.Value
}
