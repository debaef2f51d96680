package sessionfs

import (
	"math"

	"github.com/go-faster/jx"
)

// usage is the API's count of one response, or of one iteration within it.
type usage struct {
	model, kind, speed, geo              literal
	input, output, cacheRead, cacheWrite uint32
	write5m, write1h, webSearches        uint32
}

func (r *record) readUsage(d *jx.Decoder) error {
	r.hasUsage = d.Next() == jx.Object
	return object(d, func(d *jx.Decoder, key []byte) error {
		if string(key) != "iterations" {
			return r.usage.field(d, key)
		}
		return array(d, r.readIteration)
	})
}

// readIteration keeps an advisor's turn, which the response's own counts leave out.
func (r *record) readIteration(d *jx.Decoder) error {
	var u usage
	err := object(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "type":
			return u.kind.read(d)
		case "model":
			return u.model.read(d)
		}
		return u.field(d, key)
	})
	if u.kind.is("advisor_message") {
		r.advisors = append(r.advisors, u)
	}
	return err
}

func (u *usage) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "input_tokens":
		return readCount(d, &u.input)
	case "output_tokens":
		return readCount(d, &u.output)
	case "cache_read_input_tokens":
		return readCount(d, &u.cacheRead)
	case "cache_creation_input_tokens":
		return readCount(d, &u.cacheWrite)
	case "ephemeral_5m_input_tokens":
		return readCount(d, &u.write5m)
	case "ephemeral_1h_input_tokens":
		return readCount(d, &u.write1h)
	case "web_search_requests":
		return readCount(d, &u.webSearches)
	case "speed":
		return u.speed.read(d)
	case "inference_geo":
		return u.geo.read(d)
	case "cache_creation", "server_tool_use":
		return object(d, u.field)
	}
	return d.Skip()
}

func (u *usage) response() Response {
	r := Response{Input: u.input, Output: u.output, CacheRead: u.cacheRead, CacheWrite: u.cacheWrite}
	if r.CacheWrite == 0 {
		r.CacheWrite = u.write5m + u.write1h
	}
	r.CacheWrite1h = min(u.write1h, r.CacheWrite)
	r.WebSearches = uint8(min(u.webSearches, math.MaxUint8))
	if u.speed.is("fast") {
		r.Flags |= Fast
	}
	if u.geo.is("us") {
		r.Flags |= USOnly
	}
	return r
}
