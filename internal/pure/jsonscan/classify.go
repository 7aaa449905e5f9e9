package jsonscan

import "encoding/binary"

// classifyWords is classify for any processor, eight bytes at a time.
func classifyWords(block *[blockSize]byte) (quotes, backslashes, openers, closers uint64) {
	for i := 0; i < blockSize; i += 8 {
		w := binary.LittleEndian.Uint64(block[i:])
		folded := w | ones*0x20 // makes [ and ] look like { and }
		quotes |= zeroBytes(w^ones*'"') << i
		backslashes |= zeroBytes(w^ones*'\\') << i
		openers |= zeroBytes(folded^ones*'{') << i
		closers |= zeroBytes(folded^ones*'}') << i
	}
	return quotes, backslashes, openers, closers
}

// zeroBytes returns one bit for each byte of w that is zero.
func zeroBytes(w uint64) uint64 {
	const lows = ones * 0x7f
	flags := ^((w&lows + lows) | w | lows)
	return flags * 0x0002040810204081 >> 56
}
