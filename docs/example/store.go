package main

// A Store keeps prices, in cents.
type Store interface {
	// Get returns the price of an item.
	Get(item string) int
}

type catalog map[string]int

func (c catalog) Get(item string) int { return c[item] }

// A sale takes a share off the prices of another [Store].
type sale struct {
	Store
	percent int
}

// Get lowers the price that [Store.Get] returns.
func (s sale) Get(item string) int {
	return s.Store.Get(item) * (100 - s.percent) / 100
}
