package limit

import (
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
)

const (
	threadMemory  = 3 // how many of its own latest requests a thread is judged by
	siblingMemory = 8
	// requestsPerSibling is how many first requests each sibling stands for, so that one cheap agent cannot let 64
	// costly ones go.
	requestsPerSibling = 2
	forgetAfter        = time.Hour
	// unknownModelUSD stands for a first request of which the hook is not told the model.
	unknownModelUSD = 2.0
)

// largeRequest prices a request of which only the model is known. Guessing high delays some first
// requests by one reply; guessing low would let all of them pass a budget together.
func largeRequest() fleet.Tokens { return fleet.Tokens{CacheWrite: 50_000, Output: 64_000} }

// costKey names the requests that are expected to cost alike.
type costKey struct {
	thread string // empty for the agents of a session at one depth, or all the workers of a sweep
	group  string
	depth  int
	model  string
}

func ownKey(request Request) costKey { return costKey{thread: request.Thread()} }

// siblingKey is false for a main thread outside a sweep, which has no siblings.
func siblingKey(request Request) (costKey, bool) {
	if request.OnMain() {
		return costKey{group: request.Sweep, model: fleet.ShortModel(request.Model)}, request.Sweep != ""
	}
	return costKey{group: request.Session, depth: len(request.Lineage), model: fleet.ShortModel(request.Model)}, true
}

type recentCosts struct {
	usd     []float64
	at      time.Time
	threads int // how many have shown what they cost
}

// costs remembers what the latest requests cost.
type costs map[costKey]recentCosts

func (c costs) add(key costKey, memory int, usd float64, now time.Time) {
	if usd > 0 {
		recent := c[key]
		recent.usd = append(recent.usd[max(0, len(recent.usd)+1-memory):], usd)
		recent.at = now
		c[key] = recent
	}
}

func (c costs) note(request Request, usd float64, now time.Time) {
	_, known := c[ownKey(request)]
	c.add(ownKey(request), threadMemory, usd, now)
	if key, ok := siblingKey(request); ok {
		c.addSibling(key, usd, !known, now)
	}
}

func (c costs) addSibling(key costKey, usd float64, isNew bool, now time.Time) {
	c.add(key, siblingMemory, usd, now)
	if recent := c[key]; isNew && usd > 0 {
		recent.threads++
		c[key] = recent
	}
}

// recall learns from transcripts what a thread and its siblings cost before anything was noted.
func (c costs) recall(request Request, session *fleet.Session, thread *fleet.Thread, now time.Time) {
	if _, known := c[ownKey(request)]; known {
		return
	}
	if thread != nil {
		for _, usd := range latestCosts(thread, threadMemory) {
			c.note(request, usd, now)
		}
	}
	key, ok := siblingKey(request)
	if _, known := c[key]; known || !ok {
		return
	}
	for _, sibling := range session.Agents {
		depth := sibling.Depth
		if sibling.RunID != "" {
			depth++ // a lineage ends with the run
		}
		if depth == key.depth && fleet.ShortModel(sibling.Model) == key.model {
			for _, usd := range latestCosts(&sibling.Thread, 1) {
				c.addSibling(key, usd, true, now)
			}
		}
	}
}

func latestCosts(thread *fleet.Thread, count int) []float64 {
	var latest []float64
	for i := len(thread.Charges) - 1; i >= 0 && len(latest) < count; i-- {
		if charge := &thread.Charges[i]; !charge.Unwritten {
			latest = append(latest, charge.SafeUSD)
		}
	}
	slices.Reverse(latest)
	return latest
}

// likely is the most that a thread's latest requests cost, or else its siblings', or else a large request to its model.
// vouched counts the requests that have been judged by their siblings so far.
func (c costs) likely(request Request, prices *price.List, judged map[costKey]int) float64 {
	if own := c[ownKey(request)].usd; len(own) > 0 {
		return slices.Max(own)
	}
	if key, ok := siblingKey(request); ok && judged[key] < requestsPerSibling*c[key].threads {
		judged[key]++
		return slices.Max(c[key].usd)
	}
	if request.Model == "" {
		return unknownModelUSD
	}
	usd, _ := prices.SafeUSD(request.Model, largeRequest(), 0)
	return usd
}

func (c costs) forget(now time.Time) {
	maps.DeleteFunc(c, func(_ costKey, recent recentCosts) bool { return now.Sub(recent.at) > forgetAfter })
}
