// Partial: printing, which asks nothing of a value at compile time.
package fmt

import "io"

type Stringer interface{ String() string }

func Errorf(string, ...any) error
func Print(...any) (int, error)
func Printf(string, ...any) (int, error)
func Println(...any) (int, error)
func Fprint(io.Writer, ...any) (int, error)
func Fprintf(io.Writer, string, ...any) (int, error)
func Fprintln(io.Writer, ...any) (int, error)
func Sprint(...any) string
func Sprintf(string, ...any) string
func Sprintln(...any) string
