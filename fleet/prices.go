package fleet

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"fleettop/internal/config"
	"fleettop/sessionfs"
)

// builtInPrices are in US dollars per million tokens, as Claude Code 2.1.358 prices them.
//
//go:embed prices.json
var builtInPrices []byte

const (
	usOnlyMultiplier = 1.1
	webSearchUSD     = 0.01
	smallContext     = 200_000
	largeContext     = 1_000_000
)

type price struct {
	Input          float64 `json:"input"`
	Output         float64 `json:"output"`
	CacheRead      float64 `json:"cache_read"`
	CacheWrite     float64 `json:"cache_write"`
	CacheWrite1h   float64 `json:"cache_write_1h"`
	Fast           float64 `json:"fast"`
	LongPromptOver int64   `json:"long_prompt_over"`
	LongPrompt     float64 `json:"long_prompt"`
	Context        int64   `json:"context"`
}

// Prices is what each model costs. It never changes once made.
type Prices struct {
	byModel map[string]*price // by short name
	highest price             // the highest rate of each kind
}

// NewPrices returns the built-in prices with the overrides from config.
func NewPrices(overrides map[string]config.Price) *Prices {
	var rows []struct {
		Models []string `json:"models"`
		price
	}
	if err := json.Unmarshal(builtInPrices, &rows); err != nil {
		panic("prices.json: " + err.Error())
	}
	p := &Prices{byModel: map[string]*price{}}
	for _, row := range rows {
		for _, model := range row.Models {
			p.byModel[model] = &row.price
		}
	}
	for _, model := range slices.Sorted(maps.Keys(overrides)) {
		name := priceKey(model)
		if changed, ok := overridden(p.byModel[name], overrides[model]); ok {
			p.byModel[name] = &changed
		}
	}
	for _, each := range p.byModel {
		top := &p.highest
		top.Input, top.Output, top.CacheRead = max(top.Input, each.Input), max(top.Output, each.Output), max(top.CacheRead, each.CacheRead)
		top.CacheWrite, top.CacheWrite1h = max(top.CacheWrite, each.CacheWrite), max(top.CacheWrite1h, each.CacheWrite1h)
		top.Fast = max(top.Fast, each.Fast)
	}
	return p
}

// overridden applies an override to a price, or to nil for a new model, which needs an input rate.
func overridden(base *price, override config.Price) (price, bool) {
	var result price
	switch {
	case base != nil:
		result = *base
	case override.Input == nil:
		return price{}, false
	default: // the proportions that most models have
		input := *override.Input
		result = price{Output: 5 * input, CacheRead: input / 10, CacheWrite: 1.25 * input, CacheWrite1h: 2 * input}
	}
	set := func(rate, value *float64) {
		if value != nil {
			*rate = *value
		}
	}
	set(&result.Input, override.Input)
	set(&result.Output, override.Output)
	set(&result.CacheRead, override.CacheRead)
	set(&result.CacheWrite, override.CacheWrite)
	set(&result.CacheWrite1h, override.CacheWrite1h)
	set(&result.Fast, override.Fast)
	return result, true
}

// ShortModel strips from a model's id the vendor, the date and what a cloud provider adds:
// "us.anthropic.claude-opus-4-1-20250805-v1:0" is "opus-4-1". Other ids come back unchanged.
func ShortModel(id string) string {
	const vendor = "claude-"
	lower := strings.ToLower(id)
	at := strings.LastIndex(lower, vendor)
	if at < 0 {
		return id
	}
	name := lower[at+len(vendor):]
	if end := strings.IndexAny(name, "[@:"); end >= 0 {
		name = name[:end]
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' })
	for len(parts) > 1 && isDecoration(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, "-")
}

func isDecoration(part string) bool {
	digits := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	const dateLength = len("20250805")
	return part == "latest" || part == "0" || len(part) == dateLength && digits(part) || part[0] == 'v' && digits(part[1:])
}

func priceKey(model string) string { return strings.ToLower(ShortModel(model)) }

// of returns a model's price, or nil if it has none.
func (p *Prices) of(model string) *price { return p.byModel[priceKey(model)] }

// USD is what tokens cost in one response of a model, with cache writes at the five-minute rate.
// It reports false for a model with no price.
func (p *Prices) USD(model string, tokens Tokens) (float64, bool) {
	rates := p.of(model)
	if rates == nil {
		return 0, false
	}
	return rates.usd(tokens, 0), true
}

// SafeUSD is what a budget counts for one response: its cost, or for a model with no price its cost
// at the highest known one. written1h is the part of the cache writes that lasts an hour.
func (p *Prices) SafeUSD(model string, tokens Tokens, written1h int64) (usd float64, priced bool) {
	rates := p.of(model)
	return cmp.Or(rates, &p.highest).usd(tokens, written1h), rates != nil
}

func (p *price) usd(tokens Tokens, written1h int64) float64 {
	usd := (float64(tokens.Input)*p.Input + float64(tokens.Output)*p.Output + float64(tokens.CacheRead)*p.CacheRead +
		float64(tokens.CacheWrite-written1h)*p.CacheWrite + float64(written1h)*p.CacheWrite1h) / 1e6
	if p.LongPromptOver > 0 && tokens.Prompt() > p.LongPromptOver {
		usd *= p.LongPrompt
	}
	return usd
}

func (p *price) ofResponse(r *sessionfs.Response) float64 {
	usd := p.usd(Tokens{int64(r.Input), int64(r.Output), int64(r.CacheRead), int64(r.CacheWrite)}, int64(r.CacheWrite1h))
	if r.Flags&sessionfs.Fast != 0 {
		usd *= cmp.Or(p.Fast, 1)
	}
	if r.Flags&sessionfs.USOnly != 0 {
		usd *= usOnlyMultiplier
	}
	return usd + float64(r.WebSearches)*webSearchUSD
}
