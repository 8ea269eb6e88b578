package manifest

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	notUTF8 = "this is not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8"
	// replacement is what the decoder puts for bytes that are not UTF-8.
	replacement   = "\uFFFD"
	byteOrderMark = "\uFEFF"
)

// ReadText returns any text file in UTF-8, with Unix line ends.
func ReadText(name string, r io.Reader) ([]byte, error) {
	text, err := decodeText(name, r)
	if err != nil {
		return nil, err
	}
	if at := bytes.IndexAny(text, "\x00"+replacement); at >= 0 {
		return nil, fmt.Errorf("%s:%d: %s", name, 1+lineEnds(text[:at]), notUTF8)
	}
	return text, nil
}

// decodeText uses kubectl's decoder.
func decodeText(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxSize:
		return nil, overLimit("%s is larger than %d MiB; split it", name, MaxSize>>20)
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, nil
}

func lineEnds(text []byte) int { return bytes.Count(text, []byte("\n")) }

// CheckText returns an error if a value of the object had bytes that are not UTF-8. kubectl
// replaces those in silence.
func (o Object) CheckText() error {
	if !bytes.Contains(o.JSON, []byte(replacement)) {
		return nil
	}
	at := bytes.Index(o.document.text, []byte(replacement))
	if at < 0 {
		return nil // The character was written as an escape, so it is meant.
	}
	return o.document.errorAt(1+lineEnds(o.document.text[:at]), notUTF8)
}
