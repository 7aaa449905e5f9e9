package codec

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// Types decodes the messages of one chain. It never changes, and is safe for concurrent use.
type Types struct {
	prefix string
	byName map[string]func() *definition
}

// NewTypes returns the types that definitions describe. Each is parsed when it is first needed.
// prefix is the Bech32 prefix of the chain's account addresses, or "" if it is not known.
func NewTypes(definitions Definitions, prefix string) *Types {
	t := &Types{prefix: prefix, byName: make(map[string]func() *definition, len(definitions))}
	for name, encoded := range definitions {
		t.byName[name] = sync.OnceValue(func() *definition { return parse(name, encoded) })
	}
	return t
}

// Len returns the number of types.
func (t *Types) Len() int { return len(t.byName) }

// Has reports whether a type is known.
func (t *Types) Has(name string) bool { return t.find(name) != nil }

// Prefix returns the Bech32 prefix of the chain's account addresses, or "" if it is not known.
func (t *Types) Prefix() string { return t.prefix }

func (t *Types) find(name string) *definition {
	if parsed := t.byName[name]; parsed != nil {
		return parsed()
	}
	return nil
}

// definition is a message or an enum.
type definition struct {
	name     string
	fields   []field // by number
	mapEntry bool
	// bare is for the well-known types that are written as their one field's value.
	bare   bool
	values map[int32]string // nil unless it is an enum
}

type kind = descriptorpb.FieldDescriptorProto_Type

type field struct {
	number   protowire.Number
	key      []byte // its name as JSON, and a colon
	kind     kind
	typeName string // of a message or an enum
	repeated bool
	oneof    int32 // noOneof, or which one it belongs to
	gogoOptions
}

const noOneof = -1

// gogoOptions are those of gogoproto's options that change a field's JSON.
type gogoOptions struct {
	byValue  bool // nullable = false: when absent it is its zero value, not null
	stdTime  bool
	spelling spelling
}

// spelling is how a custom Go type writes itself.
type spelling int

const (
	plain spelling = iota
	asInteger
	asDecimal
	asBigDecimal
	asHex
	asJSON
	asDuration
	asAccount
	asOperator
	asConsensus
)

// spellings go by the Go type's name, without its package, which chains and versions move.
var spellings = map[string]spelling{
	"Int": asInteger, "Uint": asInteger, "BigInt": asInteger,
	"Dec": asDecimal, "LegacyDec": asDecimal, "BigDec": asBigDecimal,
	"HexBytes":   asHex,
	"RawMessage": asJSON, "RawContractMessage": asJSON,
	"Duration":   asDuration,
	"AccAddress": asAccount, "ValAddress": asOperator, "ConsAddress": asConsensus,
}

var bareTypes = strings.Fields(`Struct ListValue Value DoubleValue FloatValue Int64Value UInt64Value Int32Value UInt32Value
	BoolValue StringValue BytesValue`)

const wellKnown = "google.protobuf."

// parse returns nil for a definition that is unreadable, which makes its type one that is not known.
func parse(name string, encoded []byte) *definition {
	var described descriptorpb.DescriptorProto
	if unmarshal(encoded, &described) != nil {
		return nil
	}
	short, isWellKnown := strings.CutPrefix(name, wellKnown)
	d := &definition{name: name, mapEntry: described.GetOptions().GetMapEntry(), bare: isWellKnown && slices.Contains(bareTypes, short)}
	for _, enum := range described.GetEnumType() {
		d.values = map[int32]string{}
		for _, value := range slices.Backward(enum.GetValue()) { // of aliases, the first counts
			d.values[value.GetNumber()] = value.GetName()
		}
	}
	for _, f := range described.GetField() {
		key, _ := AppendString(nil, []byte(f.GetName()))
		parsed := field{
			number: protowire.Number(f.GetNumber()), key: append(key, ':'), kind: f.GetType(), typeName: strings.TrimPrefix(f.GetTypeName(), "."),
			repeated: f.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED, oneof: noOneof, gogoOptions: optionsOf(f),
		}
		if f.OneofIndex != nil {
			parsed.oneof = f.GetOneofIndex()
		}
		d.fields = append(d.fields, parsed)
	}
	slices.SortStableFunc(d.fields, func(a, b field) int { return cmp.Compare(a.number, b.number) })
	return d
}

// optionsOf reads gogoproto's extensions, which are unknown fields since Basalt does not link it.
func optionsOf(f *descriptorpb.FieldDescriptorProto) (options gogoOptions) {
	const nullable, customType, castType, stdTime = 65001, 65003, 65007, 65010
	extensions := protoscan.Of(f.GetOptions().ProtoReflect().GetUnknown())
	for number := range extensions.Fields() {
		switch number {
		case nullable:
			options.byValue = extensions.Int() == 0
		case stdTime:
			options.stdTime = extensions.Int() != 0
		case customType, castType:
			goType := string(extensions.Bytes())
			options.spelling = spellings[goType[strings.LastIndexByte(goType, '.')+1:]]
		}
	}
	return options
}
