package codec

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	pb "google.golang.org/protobuf/types/descriptorpb"

	"github.com/basalt-indexer/basalt/internal/pure/bech32"
)

func wireTypeOf(k kind) protowire.Type {
	switch k {
	case pb.FieldDescriptorProto_TYPE_STRING, pb.FieldDescriptorProto_TYPE_BYTES, pb.FieldDescriptorProto_TYPE_MESSAGE:
		return protowire.BytesType
	case pb.FieldDescriptorProto_TYPE_DOUBLE, pb.FieldDescriptorProto_TYPE_FIXED64, pb.FieldDescriptorProto_TYPE_SFIXED64:
		return protowire.Fixed64Type
	case pb.FieldDescriptorProto_TYPE_FLOAT, pb.FieldDescriptorProto_TYPE_FIXED32, pb.FieldDescriptorProto_TYPE_SFIXED32:
		return protowire.Fixed32Type
	default:
		return protowire.VarintType
	}
}

// absent writes a field that is not on the wire, as its zero value in Go would be written.
func (d *Decoder) absent(def *definition, f *field, depth int) {
	isNumber := f.spelling == asInteger || f.spelling == asDecimal || f.spelling == asBigDecimal
	switch {
	case (f.kind == pb.FieldDescriptorProto_TYPE_MESSAGE || isNumber) && !f.byValue:
		d.write("null")
	case f.kind == pb.FieldDescriptorProto_TYPE_BYTES && f.spelling == plain:
		d.write("null")
	case f.stdTime:
		d.write(`"0001-01-01T00:00:00Z"`)
	default:
		d.value(def, f, occurrence{wireType: wireTypeOf(f.kind)}, depth)
	}
}

func (d *Decoder) value(def *definition, f *field, o occurrence, depth int) {
	switch {
	case len(d.out) > d.limit:
		d.fail(TooLarge)
	case o.wireType != wireTypeOf(f.kind):
		d.fail(Problem(malformed + def.name))
	case f.kind == pb.FieldDescriptorProto_TYPE_MESSAGE:
		d.message(f.typeName, o.content, depth+1)
	case f.kind == pb.FieldDescriptorProto_TYPE_ENUM:
		d.enum(f.typeName, int32(o.scalar))
	case o.wireType == protowire.BytesType:
		d.bytes(def, f, o.content)
	case f.spelling == asDuration:
		span := time.Duration(o.scalar)
		d.duration(int64(span/time.Second), int64(span%time.Second))
	default:
		d.number(f.kind, o.scalar)
	}
}

func (d *Decoder) enum(name string, number int32) {
	def := d.types.find(name)
	switch {
	case name == wellKnown+"NullValue":
		d.write("null")
		return
	case def == nil:
		d.lacks(name)
	case def.values[number] != "":
		d.text([]byte(def.values[number]))
		return
	}
	d.out = strconv.AppendInt(d.out, int64(number), 10)
}

// number writes a scalar. Integers of 64 bits become text, since JSON's readers round them.
func (d *Decoder) number(k kind, wire uint64) {
	switch k {
	case pb.FieldDescriptorProto_TYPE_BOOL:
		d.out = strconv.AppendBool(d.out, wire != 0)
	case pb.FieldDescriptorProto_TYPE_INT32, pb.FieldDescriptorProto_TYPE_SFIXED32:
		d.out = strconv.AppendInt(d.out, int64(int32(wire)), 10)
	case pb.FieldDescriptorProto_TYPE_SINT32:
		d.out = strconv.AppendInt(d.out, protowire.DecodeZigZag(uint64(uint32(wire))), 10)
	case pb.FieldDescriptorProto_TYPE_UINT32, pb.FieldDescriptorProto_TYPE_FIXED32:
		d.out = strconv.AppendUint(d.out, uint64(uint32(wire)), 10)
	case pb.FieldDescriptorProto_TYPE_INT64, pb.FieldDescriptorProto_TYPE_SFIXED64:
		d.out = append(strconv.AppendInt(append(d.out, '"'), int64(wire), 10), '"')
	case pb.FieldDescriptorProto_TYPE_SINT64:
		d.out = append(strconv.AppendInt(append(d.out, '"'), protowire.DecodeZigZag(wire), 10), '"')
	case pb.FieldDescriptorProto_TYPE_FLOAT:
		d.float(float64(math.Float32frombits(uint32(wire))), 32)
	case pb.FieldDescriptorProto_TYPE_DOUBLE:
		d.float(math.Float64frombits(wire), 64)
	default:
		d.out = append(strconv.AppendUint(append(d.out, '"'), wire, 10), '"')
	}
}

func (d *Decoder) float(x float64, bits int) {
	switch {
	case math.IsNaN(x):
		d.write(`"NaN"`)
	case math.IsInf(x, 1):
		d.write(`"Infinity"`)
	case math.IsInf(x, -1):
		d.write(`"-Infinity"`)
	default:
		d.out = strconv.AppendFloat(d.out, x, 'g', -1, bits)
	}
}

// bytes writes a string or bytes.
func (d *Decoder) bytes(def *definition, f *field, content []byte) {
	switch {
	case f.spelling == asInteger:
		d.decimal(def, content, 0)
	case f.spelling == asDecimal:
		d.decimal(def, content, 18)
	case f.spelling == asBigDecimal:
		d.decimal(def, content, 36)
	case f.kind == pb.FieldDescriptorProto_TYPE_STRING:
		d.text(content)
	case f.spelling == asHex:
		d.out = fmt.Appendf(d.out, `"%X"`, content)
	case f.spelling == asJSON:
		d.inline(content)
	case f.spelling == asAccount:
		d.address("", content)
	case f.spelling == asOperator:
		d.address("valoper", content)
	case f.spelling == asConsensus:
		d.address("valcons", content)
	default:
		d.base64(content)
	}
}

// decimal writes the SDK's numbers, which are integers on the wire, with so many places.
func (d *Decoder) decimal(def *definition, content []byte, places int) {
	if len(content) == 0 {
		d.write(`"0"`)
		return
	}
	digits, negative := bytes.CutPrefix(content, []byte("-"))
	if len(digits) == 0 || bytes.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		d.note(Problem(malformed + "number in " + def.name))
		d.text(content)
		return
	}
	digits = bytes.TrimLeft(digits, "0")
	d.write(`"`)
	if negative && len(digits) > 0 {
		d.write("-")
	}
	whole := max(0, len(digits)-places)
	d.out = append(d.out, digits[:whole]...)
	if whole == 0 {
		d.write("0")
	}
	if places > 0 {
		d.write(".")
		d.write(strings.Repeat("0", max(0, places-len(digits))))
		d.out = append(d.out, digits[whole:]...)
	}
	d.write(`"`)
}

// inline writes bytes that are JSON themselves, as a contract's message is. Others stay base64.
func (d *Decoder) inline(content []byte) {
	if len(content) == 0 {
		d.write("null")
		return
	}
	cleaned, exact, ok := Clean(d.out, content)
	if !ok {
		d.base64(content)
		return
	}
	d.out = cleaned
	d.outcome.Altered = d.outcome.Altered || !exact
}

func (d *Decoder) address(role string, content []byte) {
	switch {
	case len(content) == 0:
		d.write(`""`)
	case d.types.prefix == "":
		d.note(UnknownPrefix)
		d.base64(content)
	default:
		d.text([]byte(bech32.Encode(d.types.prefix+role, content)))
	}
}

const anyType, timestampType, durationType = wellKnown + "Any", wellKnown + "Timestamp", wellKnown + "Duration"

// builtIn reports whether a type has a form of its own, and so needs no definition.
func builtIn(name string) bool {
	return name == anyType || name == timestampType || name == durationType
}

// wellKnown writes a builtIn type. Each has two fields.
func (d *Decoder) wellKnown(name string, content []byte, depth int) {
	const earliest, latest, longest = -62135596800, 253402300799, 315576000000 // in seconds
	var first, second occurrence
	base := len(d.pending)
	for _, o := range d.split(name, content, depth) {
		switch {
		case o.number > 2 || (o.wireType == protowire.BytesType) != (name == anyType):
			d.fail(Problem(malformed + name))
		case o.number == 1:
			first = o
		default:
			second = o
		}
	}
	d.pending = d.pending[:base]
	seconds, nanos := int64(first.scalar), int64(int32(second.scalar))
	switch {
	case d.failed:
	case name == anyType:
		d.packed(first.content, second.content, depth)
	case name == timestampType && seconds >= earliest && seconds <= latest && nanos >= 0 && nanos < 1e9:
		d.write(`"`)
		d.out = time.Unix(seconds, 0).UTC().AppendFormat(d.out, "2006-01-02T15:04:05")
		d.write(fraction(nanos) + `Z"`)
	case name == durationType && seconds >= -longest && seconds <= longest && nanos > -1e9 && nanos < 1e9 && (seconds >= 0 && nanos >= 0 || seconds <= 0 && nanos <= 0):
		d.duration(seconds, nanos)
	default:
		d.fail(Problem(malformed + name))
	}
}

func (d *Decoder) duration(seconds, nanos int64) {
	sign := ""
	if seconds < 0 || nanos < 0 {
		sign, seconds, nanos = "-", -seconds, -nanos
	}
	d.out = fmt.Appendf(d.out, `"%s%d%ss"`, sign, seconds, fraction(nanos))
}

// fraction writes nanoseconds in 0, 3, 6 or 9 places.
func fraction(nanos int64) string {
	text := fmt.Sprintf(".%09d", nanos)
	for range 3 {
		text = strings.TrimSuffix(text, "000")
	}
	return strings.TrimSuffix(text, ".")
}
