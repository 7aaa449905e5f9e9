package geth_test

import (
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"
	"github.com/ethereum/go-ethereum/crypto"
)

// code is EVM bytecode without absolute jumps, so that pieces can be joined.
type code = []byte

func ops(ops ...vm.OpCode) code { return program.New().Op(ops...).Bytes() }

func push[T int | []byte | common.Address](value T) code { return program.New().Push(value).Bytes() }

func selector(signature string) []byte { return crypto.Keccak256([]byte(signature))[:4] }

// arg pushes a function's i-th argument.
func arg(i int) code { return slices.Concat(push(4+32*i), ops(vm.CALLDATALOAD)) }

// unless runs body if the condition leaves zero on the stack.
func unless(condition, body code) code {
	skip := 6 + len(body)
	jump := code{byte(vm.PC), byte(vm.PUSH2), byte(skip >> 8), byte(skip), byte(vm.ADD), byte(vm.JUMPI)}
	return slices.Concat(condition, jump, body, ops(vm.JUMPDEST))
}

var revert = ops(vm.PUSH0, vm.PUSH0, vm.REVERT)

// function runs body for one signature, and returns the word that it leaves.
func function(signature string, body ...code) code {
	differs := slices.Concat(ops(vm.PUSH0, vm.CALLDATALOAD), push(224), ops(vm.SHR), push(selector(signature)), ops(vm.XOR))
	return unless(differs, slices.Concat(slices.Concat(body...), ops(vm.PUSH0, vm.MSTORE), push(32), ops(vm.PUSH0, vm.RETURN)))
}

// move transfers between two balances, each kept in the slot of its address.
func move(from, to, amount code) code {
	return slices.Concat(
		unless(slices.Concat(amount, from, ops(vm.SLOAD, vm.LT, vm.ISZERO)), revert),
		amount, from, ops(vm.SLOAD, vm.SUB), from, ops(vm.SSTORE),
		amount, to, ops(vm.SLOAD, vm.ADD), to, ops(vm.SSTORE),
		amount, ops(vm.PUSH0, vm.MSTORE),
		to, from, push(crypto.Keccak256([]byte("Transfer(address,address,uint256)"))), push(32), ops(vm.PUSH0, vm.LOG3),
		push(1),
	)
}

// tokenCode is an ERC-20 token that lets the pool spend for anyone. Its symbol
// is a bytes32, as in early tokens.
func tokenCode(symbol string, decimals int, pool common.Address) code {
	return slices.Concat(
		function("decimals()", push(decimals)),
		function("symbol()", push(common.RightPadBytes([]byte(symbol), 32))),
		function("balanceOf(address)", arg(0), ops(vm.SLOAD)),
		function("transfer(address,uint256)", move(ops(vm.CALLER), arg(0), arg(1))),
		function("transferFrom(address,address,uint256)",
			unless(slices.Concat(push(pool), ops(vm.CALLER, vm.EQ)), revert), move(arg(0), arg(1), arg(2))),
		revert,
	)
}

const swapFunction = "swap(address,uint256,address,uint256)"

// poolCode swaps any amount of one token for any amount of another, and refunds coin.
func poolCode() code {
	transferFrom := func(token, from, to, amount code) code {
		call := slices.Concat(push(selector("transferFrom(address,address,uint256)")), ops(vm.PUSH0, vm.MSTORE))
		for i, word := range []code{from, to, amount} {
			call = slices.Concat(call, word, push(32+32*i), ops(vm.MSTORE))
		}
		return unless(slices.Concat(call, ops(vm.PUSH0, vm.PUSH0), push(100), push(28), ops(vm.PUSH0), token, ops(vm.GAS, vm.CALL)), revert)
	}
	trader, pool := ops(vm.CALLER), ops(vm.ADDRESS)
	return slices.Concat(
		function(swapFunction, transferFrom(arg(0), trader, pool, arg(1)), transferFrom(arg(2), pool, trader, arg(3)), push(1)),
		function("refund(uint256)", ops(vm.PUSH0, vm.PUSH0, vm.PUSH0, vm.PUSH0), arg(0), trader, ops(vm.GAS, vm.CALL)),
		revert,
	)
}

// calldata encodes a call whose arguments are all one word.
func calldata(signature string, args ...*big.Int) []byte {
	data := selector(signature)
	for _, a := range args {
		data = append(data, common.BigToHash(a).Bytes()...)
	}
	return data
}
