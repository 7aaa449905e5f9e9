package jsonscan

// classify returns a bit for each byte of block that is a quote, a backslash, { or [, and } or ].
// It uses SSE2, which every amd64 processor has.
//
//go:noescape
func classify(block *[blockSize]byte) (quotes, backslashes, openers, closers uint64)
