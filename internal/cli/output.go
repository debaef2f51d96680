package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"fleettop/internal/safetext"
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
	// JSON leaves bare some characters that a terminal obeys.
	for text := out.Bytes(); ; {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && safetext.IsCommand(r) })
		if at < 0 {
			_, err := w.Write(text)
			return err
		}
		command, size := utf8.DecodeRune(text[at:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, text[:at], command); err != nil {
			return err
		}
		text = text[at+size:]
	}
}
