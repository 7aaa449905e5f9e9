package sim

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// schema has the fields of each type, numbered from 1, as "name:type". A type that begins with *
// repeats. dec and int are the SDK's numbers, and a name with a dot is a message's.
var schema = map[string]string{
	"cosmos.base.v1beta1.Coin":             "denom:string amount:int",
	"cosmos.bank.v1beta1.MsgSend":          "from_address:string to_address:string amount:*cosmos.base.v1beta1.Coin",
	"lavanet.lava.dualstaking.MsgDelegate": "creator:string provider:string",
	"lavanet.lava.pairing.MsgRelayPayment": "creator:string relays:*lavanet.lava.pairing.RelaySession descriptionString:string latest_block_reports:*string",
	"lavanet.lava.pairing.RelaySession": "spec_id:string content_hash:bytes session_id:uint64 cu_sum:uint64 provider:string relay_num:uint64 " +
		"qos_report:lavanet.lava.pairing.QualityOfServiceReport epoch:uint64 unresponsive_providers:*string lava_chain_id:string sig:bytes " +
		"badge:bytes qos_excellence_report:lavanet.lava.pairing.QualityOfServiceReport",
	"lavanet.lava.pairing.QualityOfServiceReport": "latency:dec availability:dec sync:dec",
}

type schemaField struct {
	number     protowire.Number
	name, kind string
	repeated   bool
}

func fieldsOf(message string) (fields []schemaField) {
	for i, spec := range strings.Fields(schema[message]) {
		name, kind, _ := strings.Cut(spec, ":")
		kind, repeated := strings.CutPrefix(kind, "*")
		fields = append(fields, schemaField{protowire.Number(i + 1), name, kind, repeated})
	}
	return fields
}

// field returns a field that holds bytes, text or a message.
func field[T ~string | ~[]byte](number protowire.Number, parts ...T) []byte {
	var content []byte
	for _, part := range parts {
		content = append(content, part...)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func numberField(number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value)
}

// encode returns the protobuf of a message, from its JSON.
func encode(message string, object []byte) (wire []byte) {
	members := decoded[map[string]json.RawMessage](object)
	for _, f := range fieldsOf(message) {
		values := []json.RawMessage{members[f.name]}
		if f.repeated {
			values = decoded[[]json.RawMessage](members[f.name])
		}
		for _, value := range values {
			wire = append(wire, f.encode(value)...)
		}
	}
	return wire
}

func (f schemaField) encode(value json.RawMessage) []byte {
	if string(value) == "null" {
		return nil
	}
	if schema[f.kind] != "" {
		return field(f.number, encode(f.kind, value))
	}
	text := decoded[string](value)
	switch f.kind {
	case "uint64":
		number, _ := strconv.ParseUint(text, 10, 64)
		return numberField(f.number, number)
	case "bytes":
		return field(f.number, decoded[[]byte](value))
	case "dec":
		digits := strings.Replace(text, ".", "", 1)
		return field(f.number, strings.TrimLeft(digits[:len(digits)-1], "0")+digits[len(digits)-1:])
	default:
		return field(f.number, text)
	}
}

func decoded[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}

// encodeTx returns a TxRaw of one message, less the trailer that ends its signature. The
// signature is as long as makes the rest a multiple of three bytes.
func encodeTx(action, message, memo string, key, signature []byte) []byte {
	body := field(1, field(1, action), field(2, encode(action[1:], []byte("{"+message+"}"))))
	if memo != "" {
		body = append(body, field(2, memo)...)
	}
	signer := field(1, field(1, field(1, "/cosmos.crypto.secp256k1.PubKey"), field(2, field(1, key))), numberField(3, 1))
	fee := field(2, field(1, field(1, "ulava"), field(2, "18")), numberField(2, 900000))
	raw := slices.Concat(field(1, body), field(2, signer, fee))
	trailer := txTrailer(0, 0)
	raw = append(raw, field(3, signature[:54-(len(raw)+2)%3], trailer[:])...)
	return raw[:len(raw)-len(trailer)]
}

// DescriptorSet returns a FileDescriptorSet of the messages on a Decodable chain.
func DescriptorSet() []byte {
	var set descriptorpb.FileDescriptorSet
	for _, name := range slices.Sorted(maps.Keys(schema)) {
		dot := strings.LastIndexByte(name, '.')
		message := &descriptorpb.DescriptorProto{Name: new(name[dot+1:])}
		for _, f := range fieldsOf(name) {
			message.Field = append(message.Field, f.describe())
		}
		set.File = append(set.File, &descriptorpb.FileDescriptorProto{
			Name: new(name + ".proto"), Package: new(name[:dot]), MessageType: []*descriptorpb.DescriptorProto{message},
		})
	}
	encoded, err := proto.Marshal(&set)
	if err != nil {
		panic(err)
	}
	return encoded
}

func (f schemaField) describe() *descriptorpb.FieldDescriptorProto {
	const nullable, customType = 65001, 65003 // gogoproto's options
	d := &descriptorpb.FieldDescriptorProto{Name: &f.name, Number: new(int32(f.number)), Options: &descriptorpb.FieldOptions{}}
	if f.repeated {
		d.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
	}
	goType, custom := map[string]string{"dec": "LegacyDec", "int": "Int"}[f.kind]
	switch {
	case custom:
		d.Type = descriptorpb.FieldDescriptorProto_TYPE_STRING.Enum()
		d.Options.ProtoReflect().SetUnknown(slices.Concat(numberField(nullable, 0), field(customType, "cosmossdk.io/math."+goType)))
	case schema[f.kind] != "":
		d.Type, d.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new("."+f.kind)
	default:
		d.Type = new(descriptorpb.FieldDescriptorProto_Type(descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(f.kind)]))
	}
	return d
}

// abciQuery answers the two queries that a Decodable chain knows.
func (v view) abciQuery(path string) func(wire) {
	var value []byte
	switch chain := v.decodable(); {
	case chain == nil:
	case path == "/cosmos.reflection.v1.ReflectionService/FileDescriptors" && !v.opts.NoDescriptors:
		value = DescriptorSet()
	case path == "/cosmos.staking.v1beta1.Query/Validators":
		for _, s := range chain.cast.signers {
			key := field(2, field(1, ed25519Key), field(2, field(1, s.key)))
			value = append(value, field(1, field(1, s.operator), key, field(7, field(1, s.moniker)))...)
		}
	}
	if value == nil {
		return literal(`{"response":{"code":6,"log":"unknown query path: unknown request","value":null,"codespace":"sdk"}}`)
	}
	return literal(`{"response":{"code":0,"log":"","value":"` + base64.StdEncoding.EncodeToString(value) + `","codespace":""}}`)
}

// decodable returns the node's chain if that is Decodable, or else nil.
func (v view) decodable() *Chain {
	if chain, simulated := v.Ledger.(*Chain); simulated && chain.opts.Shape.Decodable {
		return chain
	}
	return nil
}
