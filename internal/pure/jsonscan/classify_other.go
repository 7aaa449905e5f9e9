//go:build !amd64

package jsonscan

func classify(block *[blockSize]byte) (quotes, backslashes, openers, closers uint64) {
	return classifyWords(block)
}
