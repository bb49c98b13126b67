// Partial: each interface is named after a package, with _ for /.
package runtime

import (
	"database/sql/driver"
	"encoding/xml"
	format "fmt"
	stream "io"
	"log/slog"
)

type fmt interface {
	String() string
	GoString() string
	Error() string
	Format(format.State, rune)
}

type errors interface {
	Unwrap() error
	Unwrap() []error
	Is(error) bool
	As(any) bool
}

type encoding interface {
	MarshalText() ([]byte, error)
	UnmarshalText([]byte) error
	MarshalBinary() ([]byte, error)
	UnmarshalBinary([]byte) error
}

type encoding_json interface {
	MarshalJSON() ([]byte, error)
	UnmarshalJSON([]byte) error
}

type encoding_xml interface {
	MarshalXML(*xml.Encoder, xml.StartElement) error
	UnmarshalXML(*xml.Decoder, xml.StartElement) error
	MarshalXMLAttr(xml.Name) (xml.Attr, error)
	UnmarshalXMLAttr(xml.Attr) error
}

type encoding_gob interface {
	GobEncode() ([]byte, error)
	GobDecode([]byte) error
}

type database_sql interface {
	Scan(any) error
	Value() (driver.Value, error)
}

type io interface {
	WriteTo(stream.Writer) (int64, error)
	ReadFrom(stream.Reader) (int64, error)
}

type os interface {
	Timeout() bool
}

type log_slog interface {
	LogValue() slog.Value
}

type yaml interface {
	MarshalYAML() (any, error)
	UnmarshalYAML(func(any) error) error
}
