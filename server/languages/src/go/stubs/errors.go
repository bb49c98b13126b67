// Partial: what takes or gives an error.
package errors

func New(string) error
func Is(err, target error) bool
func As(error, any) bool
func AsType[E error](error) (E, bool)
func Unwrap(error) error
func Join(...error) error
