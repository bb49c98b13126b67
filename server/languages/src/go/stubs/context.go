// Partial: the interface, and the functions that take one.
package context

import "time"

type Context interface {
	Deadline() (time.Time, bool)
	Done() <-chan struct{}
	Err() error
	Value(any) any
}

type CancelFunc func()

func Background() Context
func TODO() Context
func WithCancel(Context) (Context, CancelFunc)
func WithDeadline(Context, time.Time) (Context, CancelFunc)
func WithTimeout(Context, time.Duration) (Context, CancelFunc)
func WithValue(parent Context, key, value any) Context
