// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fleettop/internal/descriptors"
)

// Decode returns data as UTF-8 without a byte-order mark. UTF-16 is known by its mark. Bytes
// that are not valid pass through unchanged.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Read reads and decodes a file.
func Read(path string) ([]byte, error) {
	data, err := descriptors.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}
