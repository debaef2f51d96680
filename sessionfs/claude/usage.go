package claude

import (
	"math"

	"github.com/go-faster/jx"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// usage is the API's count of one response, or of one iteration within it.
type usage struct {
	model, kind, speed, geo              jsontext.String
	input, output, cacheRead, cacheWrite uint32
	write5m, write1h, webSearches        uint32
}

func (r *record) readUsage(d *jx.Decoder) error {
	r.hasUsage = d.Next() == jx.Object
	return jsontext.Object(d, func(d *jx.Decoder, key []byte) error {
		if string(key) != "iterations" {
			return r.usage.field(d, key)
		}
		return jsontext.Array(d, r.readIteration)
	})
}

// readIteration keeps an advisor's turn, which the response's own counts leave out.
func (r *record) readIteration(d *jx.Decoder) error {
	var u usage
	err := jsontext.Object(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "type":
			return u.kind.Read(d)
		case "model":
			return u.model.Read(d)
		}
		return u.field(d, key)
	})
	if u.kind.Is("advisor_message") {
		r.advisors = append(r.advisors, u)
	}
	return err
}

func (u *usage) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "input_tokens":
		return jsontext.ReadCount(d, &u.input)
	case "output_tokens":
		return jsontext.ReadCount(d, &u.output)
	case "cache_read_input_tokens":
		return jsontext.ReadCount(d, &u.cacheRead)
	case "cache_creation_input_tokens":
		return jsontext.ReadCount(d, &u.cacheWrite)
	case "ephemeral_5m_input_tokens":
		return jsontext.ReadCount(d, &u.write5m)
	case "ephemeral_1h_input_tokens":
		return jsontext.ReadCount(d, &u.write1h)
	case "web_search_requests":
		return jsontext.ReadCount(d, &u.webSearches)
	case "speed":
		return u.speed.Read(d)
	case "inference_geo":
		return u.geo.Read(d)
	case "cache_creation", "server_tool_use":
		return jsontext.Object(d, u.field)
	}
	return d.Skip()
}

func (u *usage) response() digest.Response {
	r := digest.Response{Input: u.input, Output: u.output, CacheRead: u.cacheRead, CacheWrite: u.cacheWrite}
	if r.CacheWrite == 0 {
		r.CacheWrite = u.write5m + u.write1h
	}
	r.CacheWrite1h = min(u.write1h, r.CacheWrite)
	r.WebSearches = uint8(min(u.webSearches, math.MaxUint8))
	if u.speed.Is("fast") {
		r.Flags |= digest.Fast
	}
	if u.geo.Is("us") {
		r.Flags |= digest.USOnly
	}
	return r
}

// modelTotalField adds up the tokens behind Claude Code's own total.
func (r *record) modelTotalField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens":
		const most = 1e15
		var count float64
		err := jsontext.ReadFloat(d, &count)
		r.costTokens += int64(min(max(count, 0), most))
		return err
	}
	return d.Skip()
}
