package monitor

// SettingChange is one difference between the config file and the running process. It holds no secret.
type SettingChange struct {
	Key    string `json:"key"`    // such as "network.endpoints[archive].rate_limit"
	Change string `json:"change"` // "added", "removed", "reordered", "changed" or "4 → 8"
	// NeedsRestart is set where the process has kept its old value.
	NeedsRestart bool `json:"needs_restart,omitempty"`
}

// Node is an endpoint to add.
type Node struct {
	URL     string            `json:"url"`
	Name    string            `json:"name,omitempty"`
	Kind    string            `json:"kind,omitempty"` // "rpc", "rest" or "grpc"; empty finds out
	Headers map[string]string `json:"headers,omitempty"`
}

// Details gives what a result says beyond its message, as lines of text.
func (r Result) Details() (lines []string) {
	var waiting []string
	for _, c := range r.Changes {
		line := "  " + c.Key + ": " + c.Change
		if c.NeedsRestart {
			waiting = append(waiting, line)
		} else {
			lines = append(lines, line)
		}
	}
	if waiting != nil {
		lines = append(lines, "Not until a restart:")
		lines = append(lines, waiting...)
	}
	if r.Diff != nil {
		lines = append(lines, "")
		lines = append(lines, r.Diff...)
	}
	return lines
}
