package main

// A basket counts items. Its method has the same name and signature as a
// store's, but nothing uses a basket as a store.
type basket struct{ counts map[string]int }

func (b basket) Get(item string) int { return b.counts[item] }

func (b basket) total(store Store) (cents int) {
	for item := range b.counts {
		cents += b.Get(item) * store.Get(item)
	}
	return cents
}
