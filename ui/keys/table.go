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
		bind(Quit, "quit", "q goes back from a detail, and else asks whether to stop. ctrl+c stops at once. When attached, they only detach", "q", "ctrl+c"),
		bind(CommandLine, "", "Open the command line", ":"),
		bind(Instances, "", "When attached, open the overview of all instances and remotes", "O"),
		command(Reload, "", "Apply the config file, and show what changed", "ctrl+r"),
		command(Save, "", "Save what was changed here to the config file, after showing the difference", "W"),
		bind(GoToTab, "", "Go to that tab", "1", "2", "3", "4", "5", "6", "7", "8"),
		bind(NextTab, "", "Next tab", "tab", "]"),
		bind(PrevTab, "", "Previous tab", "shift+tab", "["),
		bind(Back, "", "Close a detail, or clear the marks or the filter", "esc"),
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
		bind(Browse, "rows", "Open the rows under the cursor; of a dead height, its letter", "o"),
		command(Pause, "pause indexing", "Pause or resume indexing", "P"),
		command(Queue, "fetch first", "Fetch the missing heights under the cursor first", "f"),
		bind(Jump, "go to", "Go to a height (2.5M) or select a range (100-200)", "/"),
		bind(Mark, "select", "Start or drop a selection", " "),
		bind(Filter, "filter", "Filter the handlers by name", "F"),
		bind(Letters, "", "Open the dead letters under the cursor", "d"),
		bind(Prev, "", "Go to the previous hole", "N"),
		bind(FarLeft, "", "Move ten cells left", "H", "shift+left"),
		bind(FarRight, "", "Move ten cells right", "L", "shift+right"),
		bind(Reset, "", "Show the whole chain", "0"),
	}},
	{Endpoints, []Binding{
		bind(Open, "charts", "Open full charts and recent errors", "enter"),
		disable, enable, probe,
		command(Add, "add", "Add a node, if it passes a probe: its URL, then a name if you like", "a"),
		moreWorkers, fewerWorkers, setWorkers,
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
		bind(Left, "level", "Show the figures of the next lower level", "left", "h", "<"),
		bind(Right, "level", "Show the figures of the next higher level", "right", "l", ">"),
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
		bind(Open, "open", "Give this panel the whole tab, with a provider's or chain's own chart", "enter"),
		bind(Cycle, "period", "Chart by day, week or month", "t"),
		bind(Browse, "rows", "Open the rows of this provider, chain, table or anomaly", "o"),
		command(Retry, "retry snapshot", "Try a failed or missing date again", "r"),
	}},
	{Sinks, []Binding{
		bind(Next, "panel", "Next panel", "n"),
		bind(Prev, "panel", "Previous panel", "N"),
		command(Retry, "rewind", "Send this sink all that is stored again", "r"),
		command(Start, "start from now", "Leave out the changes that this sink has not had", "s"),
		bind(Open, "enlarge", "Give this panel the whole tab", "enter"),
	}},
	{Wallets, []Binding{
		bind(Open, "open", "Open the portfolio: value, allocation, positions and signals", "enter"),
		bind(Group, "owners/wallets", "List the owners, or the wallets", "v"),
		bind(Cycle, "sort", "Sort by the next column", "s"),
		bind(Reverse, "sort", "Reverse the order", "S"),
		bind(Filter, "filter", "Filter by address, chain, label, owner or state", "/"),
		command(Add, "add", "Add a wallet: its address, then its chain", "a"),
		assign, resync, blacklist, removeWallet, copyAddress,
	}},
	{Wallet, []Binding{
		bind(Back, "back", "Back to the list", "esc", "enter"),
		bind(Next, "panel", "Next panel", "n"),
		bind(Prev, "panel", "Previous panel", "N"),
		command(Correct, "correct", "Correct this signal's price or nature, or this position's cost or spam flag", "e"),
		command(Undo, "undo", "Undo this correction", "u"),
		bind(Cycle, "chart", "Chart the value or the realised gain", "t"),
		assign, resync, blacklist, removeWallet, copyAddress,
	}},
	{Correcting, []Binding{
		bind(Mark, "change", "Type this field, or take its next choice", "enter", " "),
		command(Apply, "save", "Make the correction", "s"),
		bind(Back, "cancel", "Drop it", "esc"),
	}},
	{Log, []Binding{
		bind(Filter, "filter", "Filter by text", "/"),
		bind(Cycle, "level", "Change the lowest level shown", "v"),
		bind(Follow, "follow/hold", "Follow new lines, or hold still", "f", " "),
		bind(Copy, "copy", "Copy this line to your clipboard", "c"),
	}},
	{Explore, []Binding{
		bind(Open, "open", "Open this block, transaction, table or validator", "enter"),
		find,
		bind(Next, "panel", "Next panel", "n", "right", "l"),
		bind(Prev, "panel", "Previous panel", "N", "left", "h"),
		bind(Copy, "copy", "Copy this row's height, hash, name or address", "c"),
	}},
	{TxList, []Binding{
		bind(Open, "open", "Open this transaction", "enter"),
		back, find,
		bind(Left, "block", "The block before", "left", "h", "<"),
		bind(Right, "block", "The block after", "right", "l", ">"),
		bind(Browse, "rows", "Open the tables' rows of the block or the address", "o"),
		bind(Copy, "copy", "Copy this transaction's hash", "c"),
	}},
	{Tree, []Binding{
		bind(Open, "open", "Follow an address, a hash or a height, or else fold or unfold", "enter"),
		back,
		bind(Left, "fold", "Fold, or go to the line that this one is under", "left", "h"),
		bind(Right, "fold", "Unfold, or show a long value whole", "right", "l"),
		bind(More, "all", "Unfold all below this line", "+", "="),
		bind(Less, "all", "Fold all", "-", "_"),
		bind(Parent, "block", "Open the transaction's block, or the blocks that the validator proposed", "b"),
		bind(Copy, "copy", "Copy this value, or its JSON", "c"),
		find,
		bind(Mark, "", "Fold or unfold", " "),
	}},
	{Rows, []Binding{
		bind(Open, "open", "Open this row's transaction or block", "enter"),
		back,
		bind(Filter, "filter", "Filter, as in: chain=NEAR cu>1000 100-200 some-text", "/"),
		bind(Left, "columns", "Scroll the columns left", "left", "h", "<"),
		bind(Right, "columns", "Scroll the columns right", "right", "l", ">"),
		bind(Cycle, "order", "Newest or oldest first", "s"),
		bind(Next, "table", "The next table, with the same filter", "n"),
		bind(Prev, "table", "The previous table", "N"),
		bind(Copy, "copy", "Copy this row as it is shown", "c"),
	}},
	{Overview, []Binding{
		bind(Open, "open", "Open this instance's console", "enter"),
		bind(Back, "back", "Back to the instance that was open", "esc"),
	}},
	{Question, []Binding{
		bind(Open, "yes", "Go ahead", "y", "Y"),
		bind(Back, "no", "Leave things as they are", "n", "N", "esc", "q", "ctrl+c"),
	}},
	{Review, []Binding{
		bind(Open, "write", "Write it", "y", "Y"),
		bind(Back, "close", "Close it, and write nothing", "esc", "n", "N", "q", "enter", "ctrl+c"),
	}},
	{Leaving, []Binding{
		bind(Open, "stop", "Stop indexing and quit", "y", "Y"),
		bind(Detach, "detach", "Quit, and go on indexing in the background", "d", "D"),
		bind(Back, "stay", "Stay", "n", "N", "esc", "q"),
		bind(Quit, "", "Stop indexing and quit", "ctrl+c"),
	}},
	{Commands, []Binding{
		bind(Open, "run", "Run the command", "enter"),
		bind(Next, "complete", "Complete it, or take the next suggestion", "tab", "down"),
		bind(Prev, "", "Take the previous suggestion", "shift+tab", "up"),
		bind(Back, "cancel", "Drop the text", "esc", "ctrl+c"),
	}},
	{Typing, []Binding{
		bind(Open, "accept", "Accept the text", "enter"),
		bind(Back, "cancel", "Drop the text", "esc", "ctrl+c"),
	}},
}

// Bindings that a list shares with its detail.
var (
	find         = bind(Jump, "find", "Find a height, a hash or an address", "/")
	back         = bind(Back, "back", "Back to where you came from", "esc")
	disable      = command(Disable, "disable", "Stop using this endpoint", "d")
	enable       = command(Enable, "enable", "Use this endpoint again", "e")
	probe        = command(Probe, "probe", "Probe this endpoint now", "r")
	moreWorkers  = command(More, "workers", "More fetch workers", "+", "=")
	fewerWorkers = command(Less, "workers", "Fewer fetch workers", "-", "_")
	setWorkers   = command(Workers, "set workers", "Type a worker count; 0 fits it to the host", "w")
	assign       = command(Assign, "owner", "Set or clear this wallet's owner", "o")
	resync       = command(Retry, "resync", "Fetch this wallet up to the head now", "r")
	blacklist    = command(Blacklist, "blacklist", "Blacklist this wallet, or resume it if it is blacklisted", "b")
	removeWallet = command(Remove, "remove", "Remove this wallet and delete its rows", "d")
	copyAddress  = bind(Copy, "copy", "Copy the address, or the owner's name, to your clipboard", "c")
)
