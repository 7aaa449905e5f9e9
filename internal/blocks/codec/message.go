package codec

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Limits on a message. A few bytes can stand for many defaults, so its JSON is bounded by its own
// size too: at most leastBody and bodyPerByte for each byte.
const (
	MaxDepth = 100
	MaxBody  = 16 << 20

	leastBody, bodyPerByte = 16 << 10, 100
)

// Problem says why a message's JSON is absent or incomplete. It is stored.
type Problem string

// The problems that name no type.
const (
	TooDeep       Problem = "too deep"
	TooLarge      Problem = "too large"
	UnknownPrefix Problem = "unknown address prefix"
)

// The beginnings of the problems that end in a type's name.
const (
	unknownType  = "unknown type "
	unknownField = "unknown field in "
	malformed    = "malformed "
)

// MissingType returns the type whose definition would mend the problem, or "".
func (p Problem) MissingType() string {
	if name, ok := strings.CutPrefix(string(p), unknownType); ok {
		return name
	}
	return ""
}

// Outcome is how a message was decoded.
type Outcome struct {
	Problem Problem // the first, or "" if there was none
	// Altered says that some text or number is not as it came, since jsonb would refuse that.
	Altered bool
}

// Decoder writes JSON. One goroutine uses it, for any number of messages.
type Decoder struct {
	types   *Types
	out     []byte
	limit   int
	pending []occurrence // of the messages being written, outermost first
	outcome Outcome
	failed  bool // nothing of out is of use
}

// occurrence is a field as it stands on the wire.
type occurrence struct {
	number   protowire.Number
	wireType protowire.Type
	scalar   uint64 // of a varint or a fixed number
	content  []byte
	place    int // among its message's fields
}

// NewDecoder returns a decoder.
func (t *Types) NewDecoder() *Decoder { return &Decoder{types: t} }

// Decode returns the JSON of the message in an Any, which jsonb accepts, or nil if its type is
// not known or it does not parse. An Any within it whose type is not known stays "@type" and
// "value". The JSON is valid until the next call.
func (d *Decoder) Decode(typeURL, value []byte) ([]byte, Outcome) {
	*d = Decoder{types: d.types, out: d.out[:0], pending: d.pending[:0], limit: min(MaxBody, leastBody+bodyPerByte*len(value))}
	known := d.packed(typeURL, value, 0)
	if len(d.out) > d.limit {
		d.fail(TooLarge)
	}
	if !known || d.failed {
		return nil, d.outcome
	}
	return d.out, d.outcome
}

func (d *Decoder) note(problem Problem) { d.outcome.Problem = cmp.Or(d.outcome.Problem, problem) }

func (d *Decoder) fail(problem Problem) {
	if !d.failed {
		d.outcome.Problem = problem
		d.failed = true
	}
}

func (d *Decoder) write(text string) { d.out = append(d.out, text...) }

// separate writes a comma, unless an object or a list has just begun.
func (d *Decoder) separate() {
	if last := d.out[len(d.out)-1]; last != '{' && last != '[' {
		d.out = append(d.out, ',')
	}
}

func (d *Decoder) text(text []byte) {
	var exact bool
	d.out, exact = AppendString(d.out, text)
	d.outcome.Altered = d.outcome.Altered || !exact
}

func (d *Decoder) base64(content []byte) {
	d.out = append(base64.StdEncoding.AppendEncode(append(d.out, '"'), content), '"')
}

// packed writes the content of an Any, and reports whether its type is known.
func (d *Decoder) packed(typeURL, value []byte, depth int) bool {
	name := string(typeURL[bytes.LastIndexByte(typeURL, '/')+1:])
	d.write(`{"@type":`)
	d.text(typeURL)
	defer d.write("}")
	switch def := d.types.find(name); {
	case builtIn(name) || def != nil && def.bare:
		d.write(`,"value":`)
		d.message(name, value, depth+1)
	case def != nil:
		d.members(def, value, depth+1)
	default:
		d.lacks(name)
		d.write(`,"value":`)
		d.base64(value)
		return false
	}
	return true
}

func (d *Decoder) lacks(name string) {
	if IsName(name) {
		d.note(Problem(unknownType + name))
	} else {
		d.note(malformed + "type URL")
	}
}

func (d *Decoder) message(name string, content []byte, depth int) {
	if builtIn(name) {
		d.wellKnown(name, content, depth)
		return
	}
	switch def := d.types.find(name); {
	case def == nil:
		d.lacks(name)
		d.base64(content)
	case def.bare:
		before := len(d.out)
		d.members(def, content, depth)
		if len(d.out) == before {
			d.write("null")
		}
	default:
		d.write("{")
		d.members(def, content, depth)
		d.write("}")
	}
}

// members writes every field of a message, whether it is on the wire or not.
func (d *Decoder) members(def *definition, content []byte, depth int) {
	base := len(d.pending)
	defer func() { d.pending = d.pending[:base] }()
	all := d.split(def.name, content, depth)
	rest := all
	for i := 0; i < len(def.fields) && !d.failed; i++ {
		f := &def.fields[i]
		var own []occurrence
		own, rest = d.take(def, f.number, rest)
		if f.oneof != noOneof && !isChosen(def, f, own, all) {
			continue
		}
		if !def.bare {
			d.separate()
			d.out = append(d.out, f.key...)
		}
		d.field(def, f, own, depth)
		if def.bare {
			return
		}
	}
	d.take(def, protowire.MaxValidNumber+1, rest)
}

// take cuts the occurrences of a field number off a sorted list. Any with a lower number are unknown fields.
func (d *Decoder) take(def *definition, number protowire.Number, list []occurrence) (own, rest []occurrence) {
	first := 0
	for first < len(list) && list[first].number < number {
		first++
	}
	if first > 0 {
		d.note(Problem(unknownField + def.name))
	}
	end := first
	for end < len(list) && list[end].number == number {
		end++
	}
	return list[first:end], list[end:]
}

// isChosen reports whether a field is the last of its oneof on the wire.
func isChosen(def *definition, f *field, own, all []occurrence) bool {
	if len(own) == 0 {
		return false
	}
	last := own[len(own)-1].place
	return !slices.ContainsFunc(all, func(o occurrence) bool {
		at, found := slices.BinarySearchFunc(def.fields, o.number, func(f field, n protowire.Number) int { return cmp.Compare(f.number, n) })
		return o.place > last && found && def.fields[at].oneof == f.oneof
	})
}

// split adds a message's fields to pending, and returns them in the order of their numbers.
func (d *Decoder) split(name string, content []byte, depth int) []occurrence {
	const mostFields = 1 << 18 // in a message and those around it
	switch {
	case depth > MaxDepth:
		d.fail(TooDeep)
	case len(d.out) > d.limit:
		d.fail(TooLarge)
	}
	base := len(d.pending)
	for len(content) > 0 && !d.failed {
		number, wireType, tagSize := protowire.ConsumeTag(content)
		o, size := readValue(wireType, content[max(tagSize, 0):])
		switch {
		case tagSize < 0 || size < 0:
			d.fail(Problem(malformed + name))
		case len(d.pending) >= mostFields:
			d.fail(TooLarge)
		default:
			o.number, o.place = number, len(d.pending)
			d.pending = append(d.pending, o)
			content = content[tagSize+size:]
		}
	}
	own := d.pending[base:]
	slices.SortStableFunc(own, func(a, b occurrence) int { return cmp.Compare(a.number, b.number) })
	return own
}

// readValue returns a negative size if the value is malformed, or a group.
func readValue(wireType protowire.Type, wire []byte) (o occurrence, size int) {
	o.wireType = wireType
	switch wireType {
	case protowire.VarintType:
		o.scalar, size = protowire.ConsumeVarint(wire)
	case protowire.Fixed64Type:
		o.scalar, size = protowire.ConsumeFixed64(wire)
	case protowire.Fixed32Type:
		var narrow uint32
		narrow, size = protowire.ConsumeFixed32(wire)
		o.scalar = uint64(narrow)
	case protowire.BytesType:
		o.content, size = protowire.ConsumeBytes(wire)
	default:
		size = -1
	}
	return o, size
}

func (d *Decoder) field(def *definition, f *field, own []occurrence, depth int) {
	isMessage := f.kind == descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
	switch {
	case f.repeated && isMessage && d.types.find(f.typeName) != nil && d.types.find(f.typeName).mapEntry:
		d.entries(d.types.find(f.typeName), own, depth)
	case f.repeated:
		d.write("[")
		for i := 0; i < len(own) && !d.failed; i++ {
			d.items(def, f, own[i], depth)
		}
		d.write("]")
	case len(own) == 0:
		d.absent(def, f, depth)
	case isMessage && len(own) > 1:
		merged := own[0] // the parts of a message add up
		merged.content = nil
		for _, part := range own {
			merged.content = append(merged.content, part.content...)
		}
		d.value(def, f, merged, depth)
	default:
		d.value(def, f, own[len(own)-1], depth)
	}
}

// items writes one item of a list, or all that are packed together.
func (d *Decoder) items(def *definition, f *field, o occurrence, depth int) {
	wireType := wireTypeOf(f.kind)
	if o.wireType != protowire.BytesType || wireType == protowire.BytesType {
		d.separate()
		d.value(def, f, o, depth)
		return
	}
	for rest := o.content; len(rest) > 0 && !d.failed; {
		item, size := readValue(wireType, rest)
		if size < 0 {
			d.fail(Problem(malformed + def.name))
			return
		}
		d.separate()
		d.value(def, f, item, depth)
		rest = rest[size:]
	}
}

// entries writes a map. Of a key that repeats, jsonb keeps the last value, as protobuf does.
func (d *Decoder) entries(entry *definition, own []occurrence, depth int) {
	const keyField, valueField = 0, 1
	d.write("{")
	for _, o := range own {
		if len(entry.fields) != 2 || o.wireType != protowire.BytesType || !canBeKey(&entry.fields[keyField]) {
			d.fail(Problem(malformed + entry.name))
		}
		base := len(d.pending)
		all := d.split(entry.name, o.content, depth+1)
		if d.failed {
			return
		}
		keys, rest := d.take(entry, entry.fields[keyField].number, all)
		values, _ := d.take(entry, entry.fields[valueField].number, rest)
		d.separate()
		start := len(d.out)
		d.field(entry, &entry.fields[keyField], keys, depth+1)
		if !d.failed && d.out[start] != '"' {
			d.out = append(slices.Insert(d.out, start, '"'), '"')
		}
		d.write(":")
		d.field(entry, &entry.fields[valueField], values, depth+1)
		d.pending = d.pending[:base]
	}
	d.write("}")
}

func canBeKey(f *field) bool {
	return !f.repeated && f.spelling == plain && f.kind != descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
}
