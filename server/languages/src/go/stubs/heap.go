// Partial: the interface that a heap asks for.
package heap

import "sort"

type Interface interface {
	sort.Interface
	Push(any)
	Pop() any
}

func Init(Interface)
func Push(Interface, any)
func Pop(Interface) any
func Remove(Interface, int) any
func Fix(Interface, int)
