package sim

// Dialect is a CometBFT version, with the Cosmos SDK version that runs on it.
type Dialect int

// The zero Dialect is the one that Lava speaks.
const (
	Comet37 Dialect = iota // SDK 0.47: plain attributes, begin and end events, `events=`
	Comet34                // SDK 0.45: base64 attributes, no `header`, paging by offset
	Comet38                // SDK 0.50: finalize events, no `log`, 10 calls a batch, `query=`
	Comet1                 // SDK 0.53: as Comet38
	dialects
)

// Dialects lists them all.
var Dialects = []Dialect{Comet34, Comet37, Comet38, Comet1}

// String is the version that the node reports.
func (d Dialect) String() string {
	return [dialects]string{Comet34: "0.34.27", Comet37: "0.37.5", Comet38: "0.38.17", Comet1: "1.0.1"}[d]
}

func (d Dialect) sdkVersion() string {
	return [dialects]string{Comet34: "v0.45.16", Comet37: "v0.47.13", Comet38: "v0.50.13", Comet1: "v0.53.4"}[d]
}

// finalizes reports whether the dialect has ABCI 2.0's FinalizeBlock.
func (d Dialect) finalizes() bool { return d >= Comet38 }
