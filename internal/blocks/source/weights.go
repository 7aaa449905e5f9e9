package source

import "sync"

// Weight returns the weight of a height that has its header.
func (b *Batch) Weight(height int64) int {
	has := b.filled[height-b.Heights.From]
	if !b.wantsResults(has) && !b.Filter.Consensus {
		return 0
	}
	return max(has.size, LeastWeight)
}

// weights returns the weights of the batch's heights, up to the first that lacks its header.
func (b *Batch) weights() (weights []int) {
	for height := b.Heights.From; height <= b.Heights.To && !b.Needs(HeaderPart, height); height++ {
		weights = append(weights, b.Weight(height))
	}
	return weights
}

// Trim ends the batch where the headers that it has so far use up the node's budget.
// A reader calls it before it asks for results.
func (b *Batch) Trim() {
	budget, _ := b.node.sizer.limits()
	weights := b.weights()
	fit := countThatFit(weights, budget)
	switch {
	case fit < len(weights):
		b.node.weights.remember(b.Heights.From+int64(fit), weights[fit:])
	case fit == 0 || sum(weights) < budget:
		return
	}
	b.EndAt(b.Heights.From + int64(fit) - 1)
}

// trimByKnownWeights is Trim before any request. It goes by the weights of heights that an earlier batch left out.
func (b *Batch) trimByKnownWeights() {
	budget, _ := b.node.sizer.limits()
	fit := b.node.weights.take(b.Heights.From, len(b.Blocks), budget)
	b.EndAt(b.Heights.From + int64(fit) - 1)
}

// knownWeights remembers the heights that batches have left out, so that the next fetch of them
// asks for no more headers than it will use. All nodes share it.
type knownWeights struct {
	mu       sync.Mutex
	byHeight map[int64]int
}

func (k *knownWeights) remember(first int64, weights []int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byHeight == nil || len(k.byHeight) > rememberedWeights {
		k.byHeight = map[int64]int{}
	}
	for i, weight := range weights {
		k.byHeight[first+int64(i)] = weight
	}
}

// take returns how many of count heights may fit in a budget, and forgets them.
func (k *knownWeights) take(first int64, count, budget int) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.byHeight) == 0 {
		return count
	}
	weights := make([]int, count)
	for i := range weights {
		weights[i] = k.byHeight[first+int64(i)]
	}
	fit := countThatFit(weights, budget)
	for i := range int64(fit) {
		delete(k.byHeight, first+i)
	}
	return fit
}
