// The predeclared names. The binder knows what make and new return.
package builtin

type bool bool
type string string
type int int
type int8 int8
type int16 int16
type int32 int32
type int64 int64
type uint uint
type uint8 uint8
type uint16 uint16
type uint32 uint32
type uint64 uint64
type uintptr uintptr
type float32 float32
type float64 float64
type complex64 complex64
type complex128 complex128
type byte = uint8
type rune = int32
type any = interface{}
type comparable interface{}
type error interface{ Error() string }

const (
	true  bool = 0 == 0
	false bool = 0 != 0
	iota  int  = 0
)

// nil has no type of its own.
var nil = nil

func append[S ~[]E, E any](slice S, more ...E) S
func cap(of any) int
func clear(of any)
func close(channel any)
func complex(re, im float64) complex128
func copy[S ~[]E, E any](to S, from []E) int
func delete[M ~map[K]V, K comparable, V any](from M, key K)
func imag(of complex128) float64
func len(of any) int
func make(kind any, sizes ...int) any
func max[T any](first T, more ...T) T
func min[T any](first T, more ...T) T
func new(kind any) any
func panic(with any)
func print(values ...any)
func println(values ...any)
func real(of complex128) float64
func recover() any
