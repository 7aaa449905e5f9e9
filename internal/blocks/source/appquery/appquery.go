// Package appquery asks the Cosmos SDK's query services, which gRPC and abci_query both reach.
package appquery

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// Ask calls a method with a request in protobuf, and returns the reply.
type Ask func(method string, request []byte) ([]byte, error)

// Descriptors returns the FileDescriptorProtos of an application that has cosmos.reflection.v1.
func Descriptors(ask Ask) (files [][]byte, err error) {
	const file = 1
	reply, err := ask("/cosmos.reflection.v1.ReflectionService/FileDescriptors", nil)
	if err != nil {
		return nil, err
	}
	message := protoscan.Of(reply)
	message.Within(file, func() { files = append(files, message.Bytes()) })
	if len(files) == 0 {
		message.Fail(source.BadReplyf("the node lists no descriptors"))
	}
	return files, message.Err()
}

// Implementations returns the names of the types that the application accepts in an Any.
func Implementations(ask Ask) (names []string, err error) {
	const service = "/cosmos.base.reflection.v1beta1.ReflectionService/"
	const nameField, mostInterfaces = 1, 1000
	list := func(method string, request []byte) (listed []string, err error) {
		reply, err := ask(service+method, request)
		message := protoscan.Of(reply)
		message.Fail(err)
		message.Within(nameField, func() { listed = append(listed, strings.TrimPrefix(string(message.Bytes()), "/")) })
		return listed, message.Err()
	}
	interfaces, err := list("ListAllInterfaces", nil)
	for _, name := range interfaces[:min(len(interfaces), mostInterfaces)] {
		listed, err := list("ListImplementations", AppendBytes(nil, nameField, []byte(name)))
		if err != nil {
			return names, err
		}
		names = append(names, listed...)
	}
	return names, err
}

// The paging of the staking module's list, which also holds validators that have left the set.
const (
	StakedPerPage = 200
	StakedPages   = 100
)

// Validators returns the staking module's validators.
func Validators(ask Ask) (validators []cosmos.Validator, err error) {
	const requestPage, pageKey, pageLimit = 2, 1, 3
	const replyValidator, replyPage, nextKey = 1, 2, 1
	var key []byte
	for range StakedPages {
		page := AppendNumber(AppendBytes(nil, pageKey, key), pageLimit, StakedPerPage)
		reply, err := ask("/cosmos.staking.v1beta1.Query/Validators", AppendBytes(nil, requestPage, page))
		message := protoscan.Of(reply)
		message.Fail(err)
		key = nil
		for field := range message.Fields() {
			switch field {
			case replyValidator:
				validators = append(validators, validator(message))
			case replyPage:
				message.Within(nextKey, func() { key = message.Bytes() })
			}
		}
		if len(key) == 0 || message.Err() != nil {
			return validators, message.Err()
		}
	}
	return validators, nil
}

func validator(message *protoscan.Scanner) (v cosmos.Validator) {
	const operator, consensusKey, description, moniker = 1, 2, 7, 1
	const anyType, anyValue, keyBytes = 1, 2, 1
	var keyType, key []byte
	for field := range message.Fields() {
		switch field {
		case operator:
			v.Operator = string(message.Bytes())
		case description:
			message.Within(moniker, func() { v.Moniker = string(message.Bytes()) })
		case consensusKey:
			for field := range message.Fields() {
				switch field {
				case anyType:
					keyType = message.Bytes()
				case anyValue:
					message.Within(keyBytes, func() { key = message.Bytes() })
				}
			}
		}
	}
	v.Address = cosmos.AddressOfKey(string(keyType), key)
	return v
}

// AppendNumber appends a field that holds a varint.
func AppendNumber(message []byte, field protowire.Number, number int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), uint64(number))
}

// AppendBytes appends a field that holds bytes, text or a message.
func AppendBytes(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}
