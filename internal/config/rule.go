package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Measure is what a rule limits. Its value is the key that sets the limit.
type Measure string

// The measures.
const (
	SessionUSD      Measure = "session_usd"
	SubtreeUSD      Measure = "subtree_usd" // each agent directly under a main thread, and each workflow run
	DayUSD          Measure = "day_usd"
	Agents          Measure = "agents"
	SpawnsPerMinute Measure = "spawns_per_minute"
	QuotaPercent    Measure = "quota_percent"
)

const limitNames = "session_usd, subtree_usd, day_usd, agents, spawns_per_minute and quota_percent"

// Rule is one limit that holds for every session. Exactly one of its limits is set.
type Rule struct {
	Name            string   `toml:"name"`
	SessionUSD      *float64 `toml:"session_usd"`
	SubtreeUSD      *float64 `toml:"subtree_usd"`
	DayUSD          *float64 `toml:"day_usd"`
	Agents          *float64 `toml:"agents"`
	SpawnsPerMinute *float64 `toml:"spawns_per_minute"`
	QuotaPercent    *float64 `toml:"quota_percent"`
	Window          string   `toml:"window"` // with QuotaPercent: five_hour or seven_day; empty for either
	Then            string   `toml:"then"`
}

// Limit returns what the rule limits, and to how much.
func (r Rule) Limit() (Measure, float64) {
	for measure, limit := range r.limits() {
		return measure, limit
	}
	return "", 0
}

// Action is what the rule does at its limit: kill, pause, freeze, warn or wrap-up.
func (r Rule) Action() string {
	switch measure, _ := r.Limit(); {
	case r.Then != "":
		return strings.ToLower(r.Then)
	case measure == Agents || measure == SpawnsPerMinute:
		return "freeze"
	}
	return "kill"
}

// Title is the rule's name or, if it has none, its limit.
func (r Rule) Title() string {
	if r.Name != "" {
		return r.Name
	}
	measure, limit := r.Limit()
	return strings.TrimSpace(fmt.Sprintf("%s = %s %s", measure, strconv.FormatFloat(limit, 'f', -1, 64), r.Window))
}

func (r Rule) limits() map[Measure]float64 {
	set := map[Measure]float64{}
	for measure, limit := range map[Measure]*float64{
		SessionUSD: r.SessionUSD, SubtreeUSD: r.SubtreeUSD, DayUSD: r.DayUSD,
		Agents: r.Agents, SpawnsPerMinute: r.SpawnsPerMinute, QuotaPercent: r.QuotaPercent,
	} {
		if limit != nil {
			set[measure] = *limit
		}
	}
	return set
}

func (r Rule) check() error {
	if count := len(r.limits()); count != 1 {
		return fmt.Errorf("it sets %d limits; give each [[rule]] exactly one of %s", count, limitNames)
	}
	switch measure, limit := r.Limit(); {
	case !finite(limit) || limit <= 0:
		return fmt.Errorf("%s is %v; give a number above 0", measure, limit)
	case (measure == Agents || measure == SpawnsPerMinute) && limit != math.Trunc(limit):
		return fmt.Errorf("%s is %v; give a whole number", measure, limit)
	case measure == QuotaPercent && limit > 100:
		return fmt.Errorf("quota_percent is %v; give 100 or less", limit)
	case r.Window != "" && measure != QuotaPercent:
		return errors.New("window goes only with quota_percent; remove it")
	case !slices.Contains([]string{"", "five_hour", "seven_day"}, r.Window):
		return fmt.Errorf("window is %q; use five_hour or seven_day", r.Window)
	case !slices.Contains([]string{"kill", "pause", "freeze", "warn", "wrap-up"}, r.Action()):
		return fmt.Errorf("then is %q; use kill, pause, freeze, warn or wrap-up", r.Then)
	}
	return nil
}
