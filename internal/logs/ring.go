package logs

import (
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	ringLines = 2000
	// maxTextBytes bounds a kept message or value, and so the ring's memory.
	maxTextBytes = 2048
)

// Line is a record without its secrets. Its text is otherwise as it was logged:
// clean it before it reaches a terminal.
type Line struct {
	// Seq counts lines from 1, without gaps.
	Seq     uint64
	Time    time.Time
	Level   slog.Level
	Message string
	Fields  []Field
}

// Ring keeps the latest lines. It is safe for concurrent use.
type Ring struct {
	mu    sync.Mutex
	lines []Line
	last  uint64
}

// NewRing makes a ring that keeps size lines.
func NewRing(size int) *Ring { return &Ring{lines: make([]Line, size)} }

func (r *Ring) add(l Line) {
	l.Message = clip(l.Message)
	for i := range l.Fields {
		l.Fields[i].Value = clip(l.Fields[i].Value)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last++
	l.Seq = r.last
	r.lines[l.Seq%uint64(len(r.lines))] = l
}

// After returns the kept lines that follow line seq, oldest first.
func (r *Ring) After(seq uint64) []Line {
	r.mu.Lock()
	defer r.mu.Unlock()
	size := uint64(len(r.lines))
	if r.last > size {
		seq = max(seq, r.last-size)
	}
	var lines []Line
	for ; seq < r.last; seq++ {
		lines = append(lines, r.lines[(seq+1)%size])
	}
	return lines
}

func clip(s string) string {
	if len(s) <= maxTextBytes {
		return s
	}
	return strings.ToValidUTF8(s[:maxTextBytes], "") + "…"
}
