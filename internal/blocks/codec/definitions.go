// Package codec turns protobuf messages into the JSON that a Cosmos node's LCD gives, from
// descriptors alone. It does no I/O.
//
// The LCD writes with gogoproto, whose rules differ from protobuf's own in defaults and in custom
// types, and nodes serve descriptors whose imports do not resolve. So types are looked up by name
// as they are met, and no file is linked.
package codec

import (
	"errors"
	"fmt"
	"regexp"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Limits on descriptors. The largest chains have about 5,000 types.
const (
	MaxTypes      = 50_000
	MaxTypeBytes  = 256 << 10
	MaxName       = 500 // bytes in a type's name or URL
	maxDescriptor = 32  // levels of nesting
)

// Definitions has the definition of each message and enum, by its full name. A definition is a
// DescriptorProto that holds the one message, without its nested types, or the one enum.
type Definitions map[string][]byte

var typeName = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)

// IsName reports whether name can be a type's.
func IsName(name string) bool { return len(name) <= MaxName && typeName.MatchString(name) }

var unmarshal = proto.UnmarshalOptions{RecursionLimit: maxDescriptor, AllowPartial: true}.Unmarshal

// AddSet adds the types of a FileDescriptorSet.
func (d Definitions) AddSet(encoded []byte) error {
	var set descriptorpb.FileDescriptorSet
	if err := unmarshal(encoded, &set); err != nil {
		return err
	}
	if len(set.GetFile()) == 0 {
		return errors.New("it describes no file")
	}
	for _, file := range set.GetFile() {
		if err := d.addScope(file.GetPackage(), file.GetMessageType(), file.GetEnumType()); err != nil {
			return err
		}
	}
	return nil
}

// AddFile adds the types of a FileDescriptorProto.
func (d Definitions) AddFile(encoded []byte) error {
	var file descriptorpb.FileDescriptorProto
	if err := unmarshal(encoded, &file); err != nil {
		return err
	}
	return d.addScope(file.GetPackage(), file.GetMessageType(), file.GetEnumType())
}

func (d Definitions) addScope(scope string, messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto) error {
	if scope != "" {
		scope += "."
	}
	for _, enum := range enums {
		alone := &descriptorpb.DescriptorProto{EnumType: []*descriptorpb.EnumDescriptorProto{{Value: enum.GetValue()}}}
		if err := d.add(scope+enum.GetName(), alone); err != nil {
			return err
		}
	}
	for _, message := range messages {
		name := scope + message.GetName()
		alone := &descriptorpb.DescriptorProto{Field: message.GetField()}
		if message.GetOptions().GetMapEntry() {
			alone.Options = &descriptorpb.MessageOptions{MapEntry: proto.Bool(true)}
		}
		if err := errors.Join(d.add(name, alone), d.addScope(name, message.GetNestedType(), message.GetEnumType())); err != nil {
			return err
		}
	}
	return nil
}

func (d Definitions) add(name string, alone *descriptorpb.DescriptorProto) error {
	encoded, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.MarshalAppend([]byte{}, alone)
	switch {
	case err != nil:
		return err
	case !IsName(name):
		return fmt.Errorf("%.60q is no name for a type, or is longer than %d bytes", name, MaxName)
	case len(encoded) > MaxTypeBytes:
		return fmt.Errorf("type %s is larger than the limit of %d KiB", name, MaxTypeBytes>>10)
	case len(d) >= MaxTypes && d[name] == nil:
		return fmt.Errorf("there are more than %d types", MaxTypes)
	}
	d[name] = encoded
	return nil
}
