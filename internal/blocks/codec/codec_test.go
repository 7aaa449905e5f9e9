package codec

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func text(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

func varint(number protowire.Number, value int64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value)))
}

// describe reads "name type options...". A type is a scalar's name, .Message or enum.Enum.
func describe(number int, spec string) *descriptorpb.FieldDescriptorProto {
	words := strings.Fields(spec)
	f := &descriptorpb.FieldDescriptorProto{Name: &words[0], Number: new(int32(number)), Options: &descriptorpb.FieldOptions{}}
	kind, name, _ := strings.Cut(words[1], ".")
	if kind == "" {
		kind = "message"
	}
	f.Type, f.TypeName = new(descriptorpb.FieldDescriptorProto_Type(descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(kind)])), new("."+name)
	var options string
	for _, word := range words[2:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "repeated":
			f.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
		case "oneof":
			f.OneofIndex = new(int32(0))
		case "value":
			options += varint(65001, 0)
		case "stdtime":
			options += varint(65010, 1)
		case "custom":
			options += text(65003, value)
		case "cast":
			options += text(65007, value)
		}
	}
	f.Options.ProtoReflect().SetUnknown([]byte(options))
	return f
}

// setOf describes t.M with some fields, and the types that they may use.
func setOf(tb testing.TB, fields ...string) []byte {
	message := func(name string, fields ...string) *descriptorpb.DescriptorProto {
		m := &descriptorpb.DescriptorProto{Name: &name}
		for i, spec := range fields {
			m.Field = append(m.Field, describe(i+1, spec))
		}
		return m
	}
	entry := message("Entry", "key int32", "value .t.Coin")
	entry.Options = &descriptorpb.MessageOptions{MapEntry: new(true)}
	set, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{
		protodesc.ToFileDescriptorProto(structpb.File_google_protobuf_struct_proto),
		protodesc.ToFileDescriptorProto(wrapperspb.File_google_protobuf_wrappers_proto),
		{
			Package:     new("t"),
			MessageType: []*descriptorpb.DescriptorProto{message("M", fields...), message("Coin", "denom string", "amount string value custom=Int"), entry},
			EnumType: []*descriptorpb.EnumDescriptorProto{{Name: new("Vote"), Value: []*descriptorpb.EnumValueDescriptorProto{
				{Name: new("NONE"), Number: new(int32(0))}, {Name: new("YES"), Number: new(int32(1))}, {Name: new("AYE"), Number: new(int32(1))},
			}}},
		},
	}})
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

const (
	anyField = "a .google.protobuf.Any"
	dec      = "a string value custom=cosmossdk.io/math.LegacyDec"
	contract = "a bytes cast=RawContractMessage"
)

var cases = []struct {
	name, fields, wire, want string
	outcome                  Outcome
}{
	{name: "defaults", fields: "s string; b bytes; n uint64; i int32; f bool; e enum.t.Vote; l string repeated; m .t.Coin; v .t.Coin value; p .t.Entry repeated; o string oneof",
		want: `"s":"","b":null,"n":"0","i":0,"f":false,"e":"NONE","l":[],"m":null,"v":{"denom":"","amount":"0"},"p":{}`},
	{name: "empty bytes", fields: "a bytes", wire: text(1), want: `"a":""`},
	{name: "integers", fields: "a int32; b int64; c uint64; d sint64; e sint32", wire: varint(1, -1) + varint(2, -2) + varint(3, -1) + varint(4, 3) + varint(5, 1),
		want: `"a":-1,"b":"-2","c":"18446744073709551615","d":"-2","e":-1`},
	{name: "floats", fields: "a float; b double", want: `"a":0.1,"b":"-Infinity"`,
		wire: string(protowire.AppendFixed32([]byte{1<<3 | 5}, math.Float32bits(0.1))) + string(protowire.AppendFixed64([]byte{2<<3 | 1}, math.Float64bits(math.Inf(-1))))},
	{name: "enums, packed and not", fields: "a enum.t.Vote repeated", wire: text(1, "\x01\x07") + varint(1, 0), want: `"a":["YES",7,"NONE"]`},
	{name: "out of order, and the last wins", fields: "a string; b string", wire: text(2, "b") + text(1, "x") + text(1, "a"), want: `"a":"a","b":"b"`},
	{name: "parts of a message", fields: "a .t.Coin", wire: text(1, text(1, "u")) + text(1, text(2, "5")), want: `"a":{"denom":"u","amount":"5"}`},
	{name: "oneof", fields: "a string oneof; b uint32 oneof", wire: varint(2, 1) + text(1), want: `"a":""`},
	{name: "map", fields: "a .t.Entry repeated", wire: text(1, varint(1, -4), text(2, text(1, "u"))) + text(1), want: `"a":{"-4":{"denom":"u","amount":"0"},"0":null}`},
	{name: "small decimal", fields: dec, wire: text(1, "-50"), want: `"a":"-0.000000000000000050"`},
	{name: "large decimal", fields: "a bytes custom=github.com/cosmos/cosmos-sdk/types.Dec", wire: text(1, "12500000000000000000"), want: `"a":"12.500000000000000000"`},
	{name: "absent decimals", fields: dec + "; b string custom=Dec; c string custom=Int", want: `"a":"0","b":null,"c":null`},
	{name: "decimal with a point", fields: dec, wire: text(1, "0.5"), want: `"a":"0.5"`, outcome: Outcome{Problem: "malformed number in t.M"}},
	{name: "times", fields: "a .google.protobuf.Timestamp; b .google.protobuf.Timestamp value stdtime; c .google.protobuf.Timestamp stdtime",
		wire: text(1, varint(1, 1700000000), varint(2, 120e6)), want: `"a":"2023-11-14T22:13:20.120Z","b":"0001-01-01T00:00:00Z","c":null`},
	{name: "durations", fields: "a .google.protobuf.Duration; b .google.protobuf.Duration value; c int64 cast=time.Duration",
		wire: text(1, varint(2, -1000)) + varint(3, 90e9), want: `"a":"-0.000001s","b":"0s","c":"90s"`},
	{name: "cast bytes", fields: "a bytes cast=x/bytes.HexBytes; b bytes cast=x/types.AccAddress", want: `"a":"AB01","b":"cosmos17xpfvakm2amg962yls6f84z3kell8c5lserqta"`,
		wire: text(1, "\xab\x01") + text(2, "\xf1\x82\x96\x76\xdb\x57\x76\x82\xe9\x44\xfc\x34\x93\xd4\x51\xb6\x7f\xf3\xe2\x9f")},
	{name: "contract", fields: contract, wire: text(1, `{"swap": [1.5, "\u00e9"]}`), want: `"a":{"swap":[1.5,"é"]}`},
	{name: "contract that is no JSON", fields: contract, wire: text(1, `{"`), want: `"a":"eyI="`},
	{name: "contract that jsonb refuses", fields: contract, wire: text(1, `["\u0000","\ud800",1e999999]`), want: `"a":["\ufffd","\ufffd","1e999999"]`, outcome: Outcome{Altered: true}},
	{name: "text that jsonb refuses", fields: "a string", wire: text(1, "\x00\xff\n\"é"), want: `"a":"\ufffd\ufffd\n\"é"`, outcome: Outcome{Altered: true}},
	{name: "wrappers and structs", fields: "a .google.protobuf.UInt64Value; b .google.protobuf.Struct",
		wire: text(1, varint(1, 5)) + text(2, text(1, text(1, "k"), text(2, text(6, text(1, varint(1, 0)), text(1, text(3, "s")))))), want: `"a":"5","b":{"k":[null,"s"]}`},
	{name: "any in any", fields: anyField, wire: text(1, text(1, "/t.M"), text(2, text(1, text(1, "/t.Coin")))),
		want: `"a":{"@type":"/t.M","a":{"@type":"/t.Coin","denom":"","amount":"0"}}`},
	{name: "unknown type within", fields: anyField, wire: text(1, text(1, "/x.Y"), text(2, "hi")), want: `"a":{"@type":"/x.Y","value":"aGk="}`, outcome: Outcome{Problem: "unknown type x.Y"}},
	{name: "unknown field", fields: "a string", wire: text(9, "new"), want: `"a":""`, outcome: Outcome{Problem: "unknown field in t.M"}},
	{name: "cut off", fields: "a string", wire: text(1, "abc")[:3], outcome: Outcome{Problem: "malformed t.M"}},
	{name: "wrong wire type", fields: "a string", wire: varint(1, 1), outcome: Outcome{Problem: "malformed t.M"}},
	{name: "type that holds itself", fields: "a .t.M value", outcome: Outcome{Problem: TooDeep}},
	{name: "many defaults", fields: "a .t.M repeated; " + strings.Repeat("b", 400) + " string", wire: strings.Repeat(text(1), 1000), outcome: Outcome{Problem: TooLarge}},
}

func decode(tb testing.TB, set, wire []byte) ([]byte, Outcome) {
	definitions := Definitions{}
	_ = definitions.AddSet(set) // the fuzzer's may be malformed, and what came before the fault is used
	body, outcome := NewTypes(definitions, "cosmos").NewDecoder().Decode([]byte("/t.M"), wire)
	withoutEscapedBackslashes := bytes.ReplaceAll(body, []byte(`\\`), nil)
	switch {
	case body == nil && outcome.Problem == "":
		tb.Fatal("there is neither a body nor a problem")
	case !utf8.ValidString(string(outcome.Problem)) || strings.Contains(string(outcome.Problem), "\x00"):
		tb.Fatalf("the problem %q cannot be stored", outcome.Problem)
	case body != nil && (!json.Valid(body) || !utf8.Valid(body) || bytes.Contains(withoutEscapedBackslashes, []byte(`\u0000`)) || len(body) > MaxBody):
		tb.Fatalf("jsonb would refuse %.500q", body)
	}
	return body, outcome
}

func TestMessagesAreWrittenAsGogoprotoWritesThem(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			body, outcome := decode(t, setOf(t, strings.Split(c.fields, ";")...), []byte(c.wire))
			var got, want any
			_ = json.Unmarshal(body, &got) // nil stays nil
			if c.want != "" {
				if err := json.Unmarshal([]byte(`{"@type":"/t.M",`+c.want+"}"), &want); err != nil {
					t.Fatal(err)
				}
			}
			if !reflect.DeepEqual(got, want) || outcome != c.outcome {
				t.Errorf("got %.500s, %+v\nwant %s, %+v", body, outcome, c.want, c.outcome)
			}
		})
	}
}

func TestNestingIsLimited(t *testing.T) {
	set := setOf(t, anyField)
	var wire string
	for level := 1; level <= MaxDepth; level++ {
		wire = text(1, text(1, "/t.M"), text(2, wire))
		if _, outcome := decode(t, set, []byte(wire)); (outcome.Problem == TooDeep) != (level >= MaxDepth/2) { // an Any is a level too
			t.Fatalf("at level %d: %+v", level, outcome)
		}
	}
	if _, _, ok := Clean(nil, []byte(strings.Repeat("[", MaxDepth+1)+strings.Repeat("]", MaxDepth+1))); ok {
		t.Error("JSON past the limit passes")
	}
}

func TestSizeAndFieldsAreLimited(t *testing.T) {
	set := setOf(t, "a string")
	for name, c := range map[string]struct{ within, past string }{
		"a body of 16 MiB": {text(1, strings.Repeat("x", 16<<20-100)), text(1, strings.Repeat("x", 16<<20))},
		"262,144 fields":   {strings.Repeat(text(1), 262_144), strings.Repeat(text(1), 262_145)},
	} {
		_, within := decode(t, set, []byte(c.within))
		_, past := decode(t, set, []byte(c.past))
		if within.Problem != "" || past.Problem != TooLarge {
			t.Errorf("%s: %q within the limit, and %q past it", name, within.Problem, past.Problem)
		}
	}
}

func TestBadDescriptorsAreRefused(t *testing.T) {
	for want, set := range map[string][]byte{
		"describes no file":     nil,
		"invalid wire-format":   []byte("syntax = \"proto3\";"),
		"larger than the limit": setOf(t, slices.Repeat([]string{"a_long_name_for_a_field string"}, 10_000)...),
		"is no name":            []byte(text(1, text(4, text(1, "a\x00b")))),
	} {
		if err := (Definitions{}).AddSet(set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

// FuzzDecode changes the fields of a type and its message together.
func FuzzDecode(f *testing.F) {
	known := setOf(f)
	for _, c := range cases {
		var fields string
		for i, spec := range strings.Split(c.fields, ";") {
			encoded, _ := proto.Marshal(describe(i+1, spec))
			fields += text(2, string(encoded))
		}
		f.Add([]byte(fields), []byte(c.wire))
	}
	f.Fuzz(func(t *testing.T, fields, wire []byte) {
		decode(t, slices.Concat(known, []byte(text(1, text(2, "t"), text(4, text(1, "M"), string(fields))))), wire)
	})
}
