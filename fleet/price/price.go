// Package price is what each model costs.
package price

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/sessionfs/digest"
)

// builtInPrices are in US dollars per million tokens, as Claude Code 2.1.358 prices them.
//
//go:embed prices.json
var builtInPrices []byte

const (
	usOnlyMultiplier = 1.1
	webSearchUSD     = 0.01
)

// The sizes of context windows, in tokens.
const (
	SmallContext = 200_000
	LargeContext = 1_000_000
)

// Rates is the prices of one model.
type Rates struct {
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

// List is what each model costs. It never changes once made.
type List struct {
	byModel map[string]*Rates // by short name
	byID    sync.Map          // of *Rates, by the ids asked for, since a short name is slow to find
	Highest Rates             // the highest rate of each kind
}

// NewList returns the built-in prices with the overrides from config.
func NewList(overrides map[string]config.Price) *List {
	var rows []struct {
		Models []string `json:"models"`
		Rates
	}
	if err := json.Unmarshal(builtInPrices, &rows); err != nil {
		panic("prices.json: " + err.Error())
	}
	p := &List{byModel: map[string]*Rates{}}
	for _, row := range rows {
		for _, name := range row.Models {
			p.byModel[name] = &row.Rates
		}
	}
	for _, written := range slices.Sorted(maps.Keys(overrides)) {
		name := priceKey(written)
		if changed, ok := overridden(p.byModel[name], overrides[written]); ok {
			p.byModel[name] = &changed
		}
	}
	for _, each := range p.byModel {
		top := &p.Highest
		top.Input = max(top.Input, each.Input)
		top.Output = max(top.Output, each.Output)
		top.CacheRead = max(top.CacheRead, each.CacheRead)
		top.CacheWrite = max(top.CacheWrite, each.CacheWrite)
		top.CacheWrite1h = max(top.CacheWrite1h, each.CacheWrite1h)
		top.Fast = max(top.Fast, each.Fast)
	}
	return p
}

// overridden applies an override to a price, or to nil for a new model, which needs an input rate.
func overridden(base *Rates, override config.Price) (Rates, bool) {
	var result Rates
	switch {
	case base != nil:
		result = *base
	case override.Input == nil:
		return Rates{}, false
	default: // the proportions that most models have
		input := *override.Input
		result = Rates{Output: 5 * input, CacheRead: input / 10, CacheWrite: 1.25 * input, CacheWrite1h: 2 * input}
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

func priceKey(name string) string { return strings.ToLower(fleet.ShortModel(name)) }

// RatesOf returns a model's price, or nil if it has none.
func (p *List) RatesOf(name string) *Rates {
	if rates, asked := p.byID.Load(name); asked {
		return rates.(*Rates)
	}
	rates := p.byModel[priceKey(name)]
	p.byID.Store(name, rates)
	return rates
}

// USD is what tokens cost in one response of a model, with cache writes at the five-minute rate.
// It reports false for a model with no price.
func (p *List) USD(name string, tokens fleet.Tokens) (float64, bool) {
	rates := p.RatesOf(name)
	if rates == nil {
		return 0, false
	}
	return rates.usd(tokens, 0), true
}

// SafeUSD is what a budget counts for one response: its cost, or for a model with no price its cost
// at the highest known one. written1h is the part of the cache writes that lasts an hour.
func (p *List) SafeUSD(name string, tokens fleet.Tokens, written1h int64) (usd float64, priced bool) {
	rates := p.RatesOf(name)
	return cmp.Or(rates, &p.Highest).usd(tokens, written1h), rates != nil
}

func (p *Rates) usd(tokens fleet.Tokens, written1h int64) float64 {
	usd := (float64(tokens.Input)*p.Input + float64(tokens.Output)*p.Output + float64(tokens.CacheRead)*p.CacheRead +
		float64(tokens.CacheWrite-written1h)*p.CacheWrite + float64(written1h)*p.CacheWrite1h) / 1e6
	if p.LongPromptOver > 0 && tokens.Prompt() > p.LongPromptOver {
		usd *= p.LongPrompt
	}
	return usd
}

// OfResponse is what a response costs at these rates.
func (p *Rates) OfResponse(r *digest.Response) float64 {
	usd := p.usd(fleet.Tokens{
		Input: int64(r.Input), Output: int64(r.Output), CacheRead: int64(r.CacheRead), CacheWrite: int64(r.CacheWrite),
	}, int64(r.CacheWrite1h))
	if r.Flags&digest.Fast != 0 {
		usd *= cmp.Or(p.Fast, 1)
	}
	if r.Flags&digest.USOnly != 0 {
		usd *= usOnlyMultiplier
	}
	return usd + float64(r.WebSearches)*webSearchUSD
}
