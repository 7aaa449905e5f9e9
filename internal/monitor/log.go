package monitor

import (
	"log/slog"
	"time"
)

// LogQuery asks for the lines that follow the one numbered After.
type LogQuery struct {
	After uint64 `json:"after"`
}

// LogPage holds the oldest MaxPage of the lines asked for that are still kept.
type LogPage struct {
	Lines []LogLine `json:"lines"`
	// File is where the whole log is written, if to a file.
	File string `json:"file,omitempty"`
}

// LogLine is one log record.
type LogLine struct {
	Seq     uint64     `json:"seq"` // counts from 1 in each process
	At      time.Time  `json:"at"`
	Level   slog.Level `json:"level"`
	Message string     `json:"message"`
	Fields  []LogField `json:"fields,omitempty"`
}

// LogField is one attribute of a record.
type LogField struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}
