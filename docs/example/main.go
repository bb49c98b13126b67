// Shop is a small program to try Purlin on.
package main

import "fmt"

func main() {
	prices := catalog{"tea": 450, "bread": 300}
	order := basket{counts: map[string]int{"tea": 2, "bread": 1}}
	for _, store := range []Store{prices, sale{prices, 10}} {
		fmt.Println(store.Get("tea"), order.total(store))
	}
}
