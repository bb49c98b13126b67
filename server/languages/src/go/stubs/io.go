// Partial: the stream interfaces.
package io

type Reader interface{ Read([]byte) (int, error) }
type Writer interface{ Write([]byte) (int, error) }
type Closer interface{ Close() error }
type Seeker interface {
	Seek(int64, int) (int64, error)
}
type StringWriter interface{ WriteString(string) (int, error) }

type ReadCloser interface {
	Reader
	Closer
}

type WriteCloser interface {
	Writer
	Closer
}

type ReadWriter interface {
	Reader
	Writer
}

type ReadSeeker interface {
	Reader
	Seeker
}

type ReadWriteCloser interface {
	Reader
	Writer
	Closer
}

var EOF error
var Discard Writer

func Copy(Writer, Reader) (int64, error)
func NopCloser(Reader) ReadCloser
func ReadAll(Reader) ([]byte, error)
func ReadFull(Reader, []byte) (int, error)
func WriteString(Writer, string) (int, error)
