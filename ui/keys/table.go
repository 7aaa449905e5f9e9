package keys

type section struct {
	scope    Scope
	bindings []Binding
}

func bind(action Action, hint, help string, keys ...string) Binding {
	return Binding{Action: action, Keys: keys, Help: help, Hint: hint}
}

func command(action Action, hint, help string, keys ...string) Binding {
	return Binding{Action: action, Keys: keys, Help: help, Hint: hint, Command: true}
}

var table = []section{
	{Everywhere, []Binding{
		command(Pause, "", "Pause or resume indexing", "P"),
		bind(Help, "help", "Show or hide the keys", "?"),
		bind(Quit, "quit", "Stop indexing and quit; when attached, only detach", "q", "ctrl+c"),
		bind(GoToTab, "", "Go to that tab", "1", "2", "3", "4", "5", "6", "7"),
		bind(NextTab, "", "Next tab", "tab", "]"),
		bind(PrevTab, "", "Previous tab", "shift+tab", "["),
		bind(Back, "", "Back out one level: a detail, the marks, a filter", "esc"),
		bind(Freeze, "", "Freeze or thaw the picture; indexing goes on", "p"),
		bind(Redraw, "", "Draw the screen again", "ctrl+l"),
		bind(Suspend, "", "Suspend an attached view", "ctrl+z"),
	}},
	{Lists, []Binding{
		bind(Up, "", "Up", "up", "k"),
		bind(Down, "", "Down", "down", "j"),
		bind(PageUp, "", "A page up", "pgup", "ctrl+u"),
		bind(PageDown, "", "A page down", "pgdown", "ctrl+d"),
		bind(First, "", "To the first", "g", "home"),
		bind(Last, "", "To the last", "G", "end"),
	}},
	{Coverage, []Binding{
		bind(Left, "move", "Move the cursor left", "left", "h", "<"),
		bind(Right, "move", "Move the cursor right", "right", "l", ">"),
		bind(More, "zoom", "Zoom in, down to single heights", "+", "="),
		bind(Less, "zoom", "Zoom out", "-", "_"),
		bind(Next, "hole", "Go to the next hole", "n"),
		bind(Open, "inspect", "Inspect the heights under the cursor", "enter"),
		command(Pause, "pause indexing", "Pause or resume indexing", "P"),
		command(Queue, "fetch first", "Fetch the missing heights under the cursor first", "f"),
		bind(Jump, "go to", "Go to a height (2.5M) or select a range (100-200)", "/", ":"),
		bind(Mark, "select", "Start or drop a selection", " "),
		bind(Prev, "", "Go to the previous hole", "N"),
		bind(FarLeft, "", "Move ten cells left", "H", "shift+left"),
		bind(FarRight, "", "Move ten cells right", "L", "shift+right"),
		bind(Reset, "", "Show the whole chain", "0"),
	}},
	{Endpoints, []Binding{
		bind(Open, "charts", "Open full charts and recent errors", "enter"),
		disable, enable, probe, moreWorkers, fewerWorkers, setWorkers,
	}},
	{Endpoint, []Binding{
		bind(Back, "back", "Back to all endpoints", "esc", "enter"),
		bind(Next, "errors", "Show the recent errors in full, or the charts", "n"),
		bind(Cycle, "time span", "Chart a longer or shorter time", "t"),
		disable, enable, probe, moreWorkers, fewerWorkers, setWorkers,
	}},
	{Dead, []Binding{
		command(Retry, "retry", "Retry the marked rows, or else this one", "r"),
		command(RetryAll, "retry", "Retry all that match the filter", "R"),
		command(Dismiss, "dismiss", "Dismiss the marked rows, or else this one", "d"),
		command(DismissAll, "dismiss", "Dismiss all that match the filter", "D"),
		bind(Filter, "filter", "Filter by words, a height, a range or \"dismissed\"", "/"),
		bind(Mark, "mark", "Mark or unmark this row", " "),
		bind(Open, "detail", "Give the detail the whole tab", "enter"),
		bind(Cycle, "sort", "Sort by cause, height, time or attempts", "s"),
		bind(Copy, "copy", "Copy this row's detail to your clipboard", "c"),
	}},
	{Benchmark, []Binding{
		command(Start, "start", "Start the sweep, or repeat it", "s"),
		command(Cancel, "cancel", "Cancel the sweep", "x"),
		bind(Mark, "change", "Include this endpoint, or edit this setting", " ", "enter"),
		bind(Left, "level", "Read off the level below", "left", "h", "<"),
		bind(Right, "level", "Read off the level above", "right", "l", ">"),
		command(Apply, "apply", "Apply the advice to the running pipeline", "a"),
		bind(Cycle, "overlay", "Overlay all endpoints, the previous run, or nothing", "o"),
		bind(ExportJSON, "export", "Export the run as JSON", "e"),
		bind(ExportCSV, "export", "Export the run as CSV", "E"),
		bind(More, "", "Double this setting", "+", "="),
		bind(Less, "", "Halve this setting", "-", "_"),
	}},
	{Data, []Binding{
		bind(Next, "panel", "Next panel", "n"),
		bind(Prev, "panel", "Previous panel", "N"),
		bind(Left, "date", "The date before", "left", "h", "<"),
		bind(Right, "date", "The date after", "right", "l", ">"),
		command(Retry, "retry snapshot", "Try a failed or missing date again", "r"),
		bind(Open, "enlarge", "Give this panel the whole tab", "enter"),
	}},
	{Wallets, []Binding{
		bind(Open, "open", "Open positions, lots, signals and gain", "enter"),
		bind(Filter, "filter", "Filter by address, chain, label or state", "/"),
		command(Add, "add", "Add a wallet: its address, then its chain", "a"),
		resync, copyAddress,
	}},
	{Wallet, []Binding{
		bind(Back, "back", "Back to all wallets", "esc", "enter"),
		bind(Next, "panel", "Next panel", "n"),
		bind(Prev, "panel", "Previous panel", "N"),
		resync, copyAddress,
	}},
	{Log, []Binding{
		bind(Filter, "filter", "Filter by text", "/"),
		bind(Cycle, "level", "Change the lowest level shown", "v"),
		bind(Follow, "follow/hold", "Follow new lines, or hold still", "f", " "),
		bind(Copy, "copy", "Copy this line to your clipboard", "c"),
	}},
	{Question, []Binding{
		bind(Open, "yes", "Go ahead", "y", "Y"),
		bind(Back, "no", "Leave things as they are", "n", "N", "esc", "q", "ctrl+c"),
	}},
	{Typing, []Binding{
		bind(Open, "accept", "Accept the text", "enter"),
		bind(Back, "cancel", "Drop the text", "esc", "ctrl+c"),
	}},
}

// Bindings that a list shares with its detail.
var (
	disable      = command(Disable, "disable", "Stop using this endpoint", "d")
	enable       = command(Enable, "enable", "Use this endpoint again", "e")
	probe        = command(Probe, "probe", "Probe this endpoint now", "r")
	moreWorkers  = command(More, "workers", "More fetch workers", "+", "=")
	fewerWorkers = command(Less, "workers", "Fewer fetch workers", "-", "_")
	setWorkers   = command(Workers, "set workers", "Type a worker count; 0 is adaptive", "w")
	resync       = command(Retry, "resync", "Fetch this wallet up to the head now", "r")
	copyAddress  = bind(Copy, "copy", "Copy the address to your clipboard", "c")
)
