package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// writeJSON prints value on one line or, for a person, indented.
func writeJSON[T any](w io.Writer, value T, indent bool) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON leaves DEL and the C1 controls bare, and a terminal obeys some of them.
	text := out.Bytes()
	for {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && unicode.IsControl(r) })
		if at < 0 {
			_, err := w.Write(text)
			return err
		}
		control, size := rune(text[at]), 1
		if control != 0x7f {
			control, size = rune(text[at+1]), 2
		}
		if _, err := fmt.Fprintf(w, `%s\u%04x`, text[:at], control); err != nil {
			return err
		}
		text = text[at+size:]
	}
}
