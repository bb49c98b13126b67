// Partial: the interface that sorting asks for.
package sort

type Interface interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func Sort(Interface)
func Stable(Interface)
func Reverse(Interface) Interface
func Slice(any, func(i, j int) bool)
func SliceStable(any, func(i, j int) bool)
