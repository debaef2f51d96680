package claude

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-faster/jx"
)

// lineDecoder turns lines into records, and saves what it can of a line that does not parse.
type lineDecoder struct {
	json   jx.Decoder
	record record
}

// filler is what can stand around records without one being lost: white space, a byte-order
// mark, and the NUL bytes that a power cut leaves.
const filler = " \t\r\x00\ufeff"

// maxFalseStarts bounds the search for a whole record on a damaged line. Only the objects that
// were open at a cut are false starts, so real damage needs a handful.
const maxFalseStarts = 200

// decode passes each whole record on the line to use, and reports whether one was lost. With a
// skimmer, it passes over the records and the parts that make no difference to a digest.
func (l *lineDecoder) decode(line []byte, skim skimmer, use func(*record)) (damaged bool) {
	l.json.ResetBytes(line)
	l.record.long = len(line) > longResult
	how, err := l.record.decode(&l.json, skim)
	switch {
	case how != readOn && !isOneRecord(line):
		return l.decode(line, nil, use)
	case how == ofNoUse:
		return false
	case how == enoughRead, err == nil && l.json.Next() == jx.Invalid && errors.Is(l.json.Skip(), io.EOF):
		use(&l.record)
		return false
	}
	atBoundary := true
	for falseStarts := 0; falseStarts < maxFalseStarts; {
		line = bytes.TrimLeft(line, filler)
		if len(line) == 0 {
			break
		}
		length := l.objectAt(line)
		rest := bytes.TrimLeft(line[length:], filler)
		switch {
		case length == 0:
			falseStarts++
			rest = line[1:]
		case atBoundary || l.record.standsAlone() && (len(rest) == 0 || rest[0] == '{'):
			use(&l.record)
			line = rest
			atBoundary = true
			continue
		}
		damaged = true
		atBoundary = false
		line = nextObject(rest)
	}
	return damaged
}

// objectAt decodes the object with which text begins and returns its length, or 0 if there is none.
func (l *lineDecoder) objectAt(text []byte) int {
	l.json.ResetBytes(text)
	raw, err := l.json.Raw()
	if err != nil {
		return 0
	}
	l.json.ResetBytes(raw)
	if _, err := l.record.decode(&l.json, nil); err != nil {
		return 0
	}
	return len(raw)
}

// nextObject returns text from the next brace that can open a record. One inside a string
// cannot, since the quote after it would be escaped.
func nextObject(text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '{')
		if at < 0 {
			return nil
		}
		key := bytes.TrimLeft(text[at+1:], " ")
		if len(key) > 1 && key[0] == '"' && isLetter(key[1]) {
			return text[at:]
		}
		text = text[at+1:]
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// forget lets go of the last line, which may be huge.
func (l *lineDecoder) forget() {
	l.json.ResetBytes(nil)
	l.record.recordFields = recordFields{}
	clear(l.record.blocks[:cap(l.record.blocks)])
	clear(l.record.advisors[:cap(l.record.advisors)])
}
