// Partial: the locks that structs embed, and what carries values through.
package sync

type Locker interface {
	Lock()
	Unlock()
}

type Mutex struct{}

func (*Mutex) Lock()
func (*Mutex) Unlock()

type RWMutex struct{ Mutex }

func (*RWMutex) RLock()
func (*RWMutex) RUnlock()

type Pool struct{ New func() any }

func (*Pool) Get() any
func (*Pool) Put(any)

func OnceValue[T any](func() T) func() T
func OnceValues[A, B any](func() (A, B)) func() (A, B)
