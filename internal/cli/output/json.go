package output

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"fleettop/internal/plainjson"
	"fleettop/internal/safetext"
)

// JSON prints value on one line or, for a person, indented.
func JSON[T any](w io.Writer, value T, indent bool) error {
	step := ""
	if indent {
		step = "  "
	}
	text, err := plainjson.MarshalIndent(value, "", step)
	if err != nil {
		return err
	}
	text = append(text, '\n')
	// JSON leaves bare some characters that a terminal obeys.
	for {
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
