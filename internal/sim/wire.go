package sim

import (
	"bufio"
	"encoding/base64"
	"io"
	"strconv"
	"sync"
	"time"
)

// wire splices a reply together. Small pieces are gathered and large ones pass
// through uncopied. Write errors mean that the client has gone, and are dropped.
type wire struct{ out *bufio.Writer }

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// render runs write against dst.
func render(dst io.Writer, write func(wire)) {
	out := buffers.Get().(*bufio.Writer)
	out.Reset(dst)
	write(wire{out})
	_ = out.Flush()
	out.Reset(nil)
	buffers.Put(out)
}

func (w wire) raw(b []byte) wire {
	_, _ = w.out.Write(b)
	return w
}

func (w wire) text(parts ...string) wire {
	for _, part := range parts {
		_, _ = w.out.WriteString(part)
	}
	return w
}

// comma separates the element at index from the one before it.
func (w wire) comma(index int) wire {
	if index > 0 {
		w.text(",")
	}
	return w
}

func (w wire) number(n int64) wire { return w.raw(strconv.AppendInt(w.out.AvailableBuffer(), n, 10)) }

func (w wire) time(t time.Time) wire {
	return w.raw(t.AppendFormat(w.out.AvailableBuffer(), time.RFC3339Nano))
}

func (w wire) hash(b []byte, s spelling) wire {
	out := w.out.AvailableBuffer()
	if s == lcdSpelling {
		return w.raw(base64.StdEncoding.AppendEncode(out, b))
	}
	const digits = "0123456789ABCDEF"
	for _, c := range b {
		out = append(out, digits[c>>4], digits[c&15])
	}
	return w.raw(out)
}
