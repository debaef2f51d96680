package history

import (
	"encoding/binary"
	"math"

	"fleettop/fleet/count"
	"fleettop/sessionfs/digest"
)

// Format 1 of a session is what encode writes, in that order. Titles and descriptions are left out.

type encoder []byte

func (e *encoder) number(n int64)  { *e = binary.AppendVarint(*e, n) }
func (e *encoder) word(n uint64)   { *e = binary.LittleEndian.AppendUint64(*e, n) }
func (e *encoder) count(n int)     { e.number(int64(n)) }
func (e *encoder) usd(usd float64) { e.word(math.Float64bits(usd)) }

func (e *encoder) text(text string) {
	e.count(len(text))
	*e = append(*e, text...)
}

func (e *encoder) flag(set bool) {
	*e = append(*e, 0)
	if set {
		(*e)[len(*e)-1] = 1
	}
}

func encodeEach[T any](e *encoder, items []T, encodeOne func(*T)) {
	e.count(len(items))
	for i := range items {
		encodeOne(&items[i])
	}
}

// encode appends a session to a buffer.
func encode(buffer []byte, s *count.Spending) []byte {
	e := encoder(buffer)
	span := spanOf(s)
	e.number(span.first)
	e.number(span.last)
	e.text(s.Folder)
	e.number(s.Started)
	e.flag(s.Fork)
	e.flag(s.Mixed)
	encodeEach(&e, s.Parts, e.part)
	encodeEach(&e, s.Totals, func(total *digest.Total) {
		e.usd(total.USD)
		e.number(total.Tokens)
		e.number(total.At)
		e.number(total.Until)
	})
	encodeEach(&e, s.Unwritten, func(unwritten *count.Unwritten) {
		e.text(unwritten.AgentID)
		e.text(unwritten.Model)
		e.number(unwritten.At)
		e.usd(unwritten.USD)
		e.flag(unwritten.Unpriced)
	})
	return e
}

func (e *encoder) part(part *count.Part) {
	e.text(part.AgentID)
	e.text(part.AgentType)
	e.number(part.Born)
	encodeEach(e, part.Models, func(model *string) { e.text(*model) })
	before := part.Born
	encodeEach(e, part.Responses, func(r *digest.Response) {
		e.word(r.Key)
		e.number(r.At - before)
		before = r.At
		for _, n := range [...]uint32{r.Input, r.Output, r.CacheRead, r.CacheWrite, r.CacheWrite1h, uint32(r.Model)} {
			e.number(int64(n))
		}
		*e = append(*e, r.WebSearches, byte(r.Flags))
	})
}

// decoder reads bytes that have passed their checksum.
type decoder []byte

func (d *decoder) take(size int) []byte {
	taken := (*d)[:size]
	*d = (*d)[size:]
	return taken
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(*d)
	*d = (*d)[size:]
	return n
}

func (d *decoder) word() uint64 { return binary.LittleEndian.Uint64(d.take(8)) }
func (d *decoder) usd() float64 { return math.Float64frombits(d.word()) }
func (d *decoder) text() string { return string(d.take(int(d.number()))) }
func (d *decoder) flag() bool   { return d.take(1)[0] == 1 }

func decodeEach[T any](d *decoder, decodeOne func(*T)) []T {
	items := make([]T, d.number())
	for i := range items {
		decodeOne(&items[i])
	}
	return items
}

// heading is what can be known of a session without decoding the rest.
func (d *decoder) heading() (span, string) { return span{d.number(), d.number()}, d.text() }

func decode(key sessionKey, data []byte) *count.Spending {
	d := decoder(data)
	s := &count.Spending{Root: key.root, ID: key.id}
	_, s.Folder = d.heading()
	s.Started = d.number()
	s.Fork = d.flag()
	s.Mixed = d.flag()
	s.Parts = decodeEach(&d, d.part)
	s.Totals = decodeEach(&d, func(total *digest.Total) {
		*total = digest.Total{USD: d.usd(), Tokens: d.number(), At: d.number(), Until: d.number()}
	})
	s.Unwritten = decodeEach(&d, func(u *count.Unwritten) {
		*u = count.Unwritten{AgentID: d.text(), Model: d.text(), At: d.number(), USD: d.usd(), Unpriced: d.flag()}
	})
	return s
}

func (d *decoder) part(part *count.Part) {
	part.AgentID = d.text()
	part.AgentType = d.text()
	part.Born = d.number()
	part.Models = decodeEach(d, func(model *string) { *model = d.text() })
	before := part.Born
	part.Responses = decodeEach(d, func(r *digest.Response) {
		r.Key = d.word()
		r.At = before + d.number()
		before = r.At
		r.Input = uint32(d.number())
		r.Output = uint32(d.number())
		r.CacheRead = uint32(d.number())
		r.CacheWrite = uint32(d.number())
		r.CacheWrite1h = uint32(d.number())
		r.Model = uint16(d.number())
		r.WebSearches = d.take(1)[0]
		r.Flags = digest.ResponseFlags(d.take(1)[0])
	})
}
