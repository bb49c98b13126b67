// Partial: reporting, which asks nothing of a value.
package testing

type reporter struct{}

func (*reporter) Error(...any)
func (*reporter) Errorf(string, ...any)
func (*reporter) Fatal(...any)
func (*reporter) Fatalf(string, ...any)
func (*reporter) Log(...any)
func (*reporter) Logf(string, ...any)

type T struct{ reporter }
type B struct{ reporter }

func (*T) Run(string, func(*T)) bool
func (*B) Run(string, func(*B)) bool
