package config

// Wallets configures the wallet pipeline.
type Wallets struct{}

func defaultWallets() Wallets { return Wallets{} }

func (w *Wallets) validate(_ *checker) {}
