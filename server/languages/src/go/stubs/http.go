// Partial: the interfaces that servers and clients implement.
package http

import (
	"bufio"
	"net"
)

type Header map[string][]string
type Request struct{}
type Response struct{}

type ResponseWriter interface {
	Header() Header
	Write([]byte) (int, error)
	WriteHeader(int)
}

type Handler interface {
	ServeHTTP(ResponseWriter, *Request)
}

type RoundTripper interface {
	RoundTrip(*Request) (*Response, error)
}

type Hijacker interface {
	Hijack() (net.Conn, *bufio.ReadWriter, error)
}

type Flusher interface{ Flush() }
type CloseNotifier interface{ CloseNotify() <-chan bool }
type HandlerFunc func(ResponseWriter, *Request)

func Error(ResponseWriter, string, int)
func Handle(string, Handler)
func ListenAndServe(string, Handler) error
