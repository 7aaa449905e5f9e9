package config

// Event declares an event type to index into a table of its own.
type Event struct{}

func validateEvents(_ *checker, _ []Event) {}
