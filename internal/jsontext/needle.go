package jsontext

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Needle tells quickly whether some JSON may hold a text, in any letter case, with any escapes and with any
// gaps between its words. One goroutine at a time may use it.
type Needle struct {
	plain  []byte   // the text's longest run of characters that no writer needs to escape, folded
	words  [][]byte // of that
	anchor int      // the index of the word to look for first
	rarest int      // the index in that word of the byte to look for first
	others [][]byte // the spellings of one character that is not ASCII, if it has any
	folded []byte
}

// caseBit is set in every byte before two are compared. That also makes some unlike bytes alike.
const caseBit = 0x20

// IsGap reports whether a character is one of those between words, which all match one another.
func IsGap(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

// NewNeedle returns the needle for a text.
func NewNeedle(text string) *Needle {
	needle := &Needle{}
	// Folded, a bar is like the backslash of an escape.
	isEscapable := func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf || strings.ContainsRune(`"\/|`, r) }
	for run := range strings.FieldsFuncSeq(text, isEscapable) {
		if run = strings.TrimSpace(run); len(run) > len(needle.plain) {
			needle.plain = fold(nil, []byte(run))
		}
	}
	needle.words = bytes.Fields(needle.plain)
	const commonestFirst = "\x7f\" etaoisrn:,l0dc1u2pm-.3f45h6g789b}{|ywvkxjqz" // as folded, which makes _ the first
	rarity := func(b byte) uint { return uint(strings.IndexByte(commonestFirst, b)) }
	for i, word := range needle.words {
		for j, b := range word {
			if rarity(b) > rarity(needle.words[needle.anchor][needle.rarest]) {
				needle.anchor = i
				needle.rarest = j
			}
		}
	}
	if at := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }); at >= 0 {
		first, _ := utf8.DecodeRuneInString(text[at:])
		needle.others = spellingsOf(first)
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			needle.others = append(needle.others, spellingsOf(r)...)
		}
	}
	return needle
}

func spellingsOf(r rune) [][]byte {
	unit := utf16.Encode([]rune{r})[0]
	return [][]byte{[]byte(string(r)), fmt.Appendf(nil, `\u%04x`, unit), fmt.Appendf(nil, `\u%04X`, unit)}
}

// MayBeIn is false only if no string in data holds the text.
func (n *Needle) MayBeIn(data []byte) bool {
	isIn := func(spelling []byte) bool { return bytes.Contains(data, spelling) }
	return n.plainMayBeIn(data) && (n.others == nil || slices.ContainsFunc(n.others, isIn))
}

func (n *Needle) plainMayBeIn(data []byte) bool {
	if len(n.plain) == 0 {
		return true
	}
	const piece = 16 << 10 // so that the folded copy stays in the processor's cache
	for start := 0; start < len(data); start += piece {
		part := data[start:min(len(data), start+piece+len(n.plain)+len(`\u0000`))]
		n.folded = fold(n.folded, part)
		if n.isInFolded() || n.isEscapedIn(part) {
			return true
		}
	}
	return false
}

func (n *Needle) isInFolded() bool {
	word := n.words[n.anchor]
	for rest := n.folded; len(rest) >= len(word); rest = rest[1:] {
		at := bytes.IndexByte(rest[n.rarest:], word[n.rarest])
		if at < 0 {
			break
		}
		rest = rest[at:]
		if rest[0] == word[0] && bytes.HasPrefix(rest, word) && n.mayGoOn(rest[len(word):]) &&
			n.mayLeadUp(n.folded[:len(n.folded)-len(rest)]) {
			return true
		}
	}
	return false
}

// mayGoOn reports whether the words after the anchor can follow. Where the piece ends too soon, they can.
func (n *Needle) mayGoOn(after []byte) bool {
	for _, word := range n.words[n.anchor+1:] {
		rest := bytes.TrimLeft(after, " ")
		for len(rest) >= 2 && isGapEscape(rest) {
			rest = bytes.TrimLeft(rest[2:], " ")
		}
		if len(rest) <= len(word) {
			return true
		} else if len(rest) == len(after) || !bytes.HasPrefix(rest, word) {
			return false
		}
		after = rest[len(word):]
	}
	return true
}

// mayLeadUp is mayGoOn for the words before the anchor.
func (n *Needle) mayLeadUp(before []byte) bool {
	for _, word := range slices.Backward(n.words[:n.anchor]) {
		rest := bytes.TrimRight(before, " ")
		for len(rest) >= 2 && isGapEscape(rest[len(rest)-2:]) {
			rest = bytes.TrimRight(rest[:len(rest)-2], " ")
		}
		if len(rest) <= len(word) {
			return true
		} else if len(rest) == len(before) || !bytes.HasSuffix(rest, word) {
			return false
		}
		before = rest[:len(rest)-len(word)]
	}
	return true
}

func isGapEscape(folded []byte) bool {
	return folded[0] == '\\'|caseBit && (folded[1] == 'n' || folded[1] == 't' || folded[1] == 'r')
}

// isEscapedIn reports whether a character of the plain run is written as an escape, as Go writes < and >.
func (n *Needle) isEscapedIn(data []byte) bool {
	const digits = "0123456789abcdef"
	for {
		data = nearEscape(data)
		if len(data) < len(`\u0000`) {
			return false
		} else if !bytes.HasPrefix(data, []byte(`\u00`)) {
			data = data[1:]
			continue
		}
		data = data[len(`\u00`):]
		code := strings.IndexByte(digits, data[0]|caseBit)<<4 | strings.IndexByte(digits, data[1]|caseBit)
		if code >= ' ' && bytes.IndexByte(n.plain, byte(code)|caseBit) >= 0 || len(n.words) > 1 && IsGap(rune(code)) {
			return true
		}
	}
}

// nearEscape skips to the first \u, or to the last few bytes. Both letters are too common for bytes.Index to be quick.
func nearEscape(data []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(data) > 8; data = data[8:] {
		unlike := (binary.LittleEndian.Uint64(data) ^ '\\'*ones) | (binary.LittleEndian.Uint64(data[1:]) ^ 'u'*ones)
		if zeros := (unlike - ones) &^ unlike & highs; zeros != 0 {
			return data[bits.TrailingZeros64(zeros)/8:]
		}
	}
	return data
}

func fold(into, data []byte) []byte {
	const everyCaseBit = caseBit * 0x0101010101010101
	into = append(into[:0], data...)
	rest := into
	for ; len(rest) >= 32; rest = rest[32:] {
		words := (*[32]byte)(rest)
		binary.LittleEndian.PutUint64(words[0:], binary.LittleEndian.Uint64(words[0:])|everyCaseBit)
		binary.LittleEndian.PutUint64(words[8:], binary.LittleEndian.Uint64(words[8:])|everyCaseBit)
		binary.LittleEndian.PutUint64(words[16:], binary.LittleEndian.Uint64(words[16:])|everyCaseBit)
		binary.LittleEndian.PutUint64(words[24:], binary.LittleEndian.Uint64(words[24:])|everyCaseBit)
	}
	for i := range rest {
		rest[i] |= caseBit
	}
	return into
}
