// Package plainjson encodes JSON as JavaScript does, with <, > and & left as they are.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal without the escapes that HTML needs.
func Marshal[T any](value T) ([]byte, error) { return MarshalIndent(value, "", "") }

// MarshalIndent is the same for json.MarshalIndent.
func MarshalIndent[T any](value T, prefix, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Text returns a value as a person reads it: a string without its quotes, and anything else as it is.
func Text(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
