// Package jsontext reads JSON piece by piece, without copying what is not wanted.
package jsontext

import (
	"bytes"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// The readers below take a value of any type and keep it only if it is of the type expected:
// a null or a changed field must not cost a whole record.

// Object calls field for each member. Any other value is skipped.
func Object(d *jx.Decoder, field func(d *jx.Decoder, key []byte) error) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	return d.ObjBytes(field)
}

// FieldsOf is Object for a value that was kept raw.
func FieldsOf(raw jx.Raw, field func(d *jx.Decoder, key []byte) error) error {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(raw)
	return Object(d, field)
}

// Array calls element for each element. Any other value is skipped.
func Array(d *jx.Decoder, element func(d *jx.Decoder) error) error {
	if d.Next() != jx.Array {
		return d.Skip()
	}
	return d.Arr(element)
}

// String is a JSON string as it was written, without its quotes. It points into the line.
type String []byte

func (l *String) Read(d *jx.Decoder) error {
	var raw jx.Raw
	err := ReadRaw(d, &raw)
	if err == nil && raw[0] == '"' {
		*l = String(raw[1 : len(raw)-1])
	}
	return err
}

// Is reports whether it is written just as text is.
func (l String) Is(text string) bool { return string(l) == text }

// HasPrefix reports whether it is written with text at its start.
func (l String) HasPrefix(text string) bool {
	return len(l) >= len(text) && string(l[:len(text)]) == text
}

// Text decodes at most limit bytes of the literal, so that a huge one costs no more than a small one.
func (l String) Text(limit int) string {
	if len(l) > limit {
		for limit > 0 && !utf8.RuneStart(l[limit]) {
			limit--
		}
		l = l[:limit]
	}
	if bytes.IndexByte(l, '\\') < 0 {
		return string(l)
	}
	quoted := append(make([]byte, 0, len(l)+2), '"')
	// The cut may have split an escape, which is at most a surrogate pair long.
	for drop := 0; drop <= min(len(l), len(`\ud83d\ude00`)); drop++ {
		if text, err := jx.DecodeBytes(append(append(quoted, l[:len(l)-drop]...), '"')).Str(); err == nil {
			return text
		}
	}
	return ""
}

// Head keeps enough of the literal, undecoded, to give its text up to limit later.
func (l String) Head(limit int) string { return string(l[:min(len(l), limit+utf8.UTFMax)]) }

// Line is text with its white space folded into single spaces.
func (l String) Line(limit int) string {
	text := l.Text(limit)
	if strings.ContainsAny(text, "\n\r\t") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}

// Between returns what stands between the first open and the next end, and what follows that.
func (l String) Between(open, end string) (inside, rest String, found bool) {
	_, rest, found = bytes.Cut(l, []byte(open))
	if found {
		inside, rest, _ = bytes.Cut(rest, []byte(end))
	}
	return inside, rest, found
}

// Milli reads the literal as a time, and gives 0 if it is none.
func (l String) Milli() int64 {
	var at time.Time
	if len(l) == 0 || at.UnmarshalText(l) != nil {
		return 0
	}
	return PlausibleMilli(at.UnixMilli())
}

// PlausibleMilli gives 0 for a time that no clock has shown. Kept, it could fail a whole listing,
// since JSON's times have years of four digits.
func PlausibleMilli(milli int64) int64 {
	const year3000 = 32503680000000
	if milli < 0 || milli >= year3000 {
		return 0
	}
	return milli
}

// ReadBool reads true or false, and skips any other value.
func ReadBool(d *jx.Decoder, into *bool) (err error) {
	if d.Next() != jx.Bool {
		return d.Skip()
	}
	*into, err = d.Bool()
	return err
}

// ReadFloat reads a number, and skips any other value.
func ReadFloat(d *jx.Decoder, into *float64) (err error) {
	if d.Next() != jx.Number {
		return d.Skip()
	}
	*into, err = d.Float64()
	return err
}

// ReadCount reads a number, held to what a count can be.
func ReadCount(d *jx.Decoder, into *uint32) error {
	var value float64
	err := ReadFloat(d, &value)
	*into = uint32(min(max(value, 0), math.MaxUint32))
	return err
}

// ReadRaw reads a value as it is written.
func ReadRaw(d *jx.Decoder, into *jx.Raw) error {
	raw, err := d.Raw()
	for len(raw) > 0 && raw[0] <= ' ' {
		raw = raw[1:]
	}
	*into = raw
	return err
}

// ReadString reads a string, and skips any other value.
func ReadString(d *jx.Decoder, into *string) error {
	var value String
	err := value.Read(d)
	*into = value.Line(LabelLimit)
	return err
}

// How much of a text is kept in a digest.
const (
	LabelLimit  = 200
	ErrorLimit  = 2000
	PromptLimit = 8000
)
