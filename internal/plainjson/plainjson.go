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
