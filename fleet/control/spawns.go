package control

import (
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/record"
)

// spawnSettles is how long a spawn that was let through may take to show in the session's folder.
const spawnSettles = 5 * time.Second

// spawnCount is the spawns that were let through in one process.
type spawnCount struct {
	Total  int         `json:"total"`
	Recent []time.Time `json:"recent"` // those of the last minute
}

// CountSpawn holds a session to the rules that freeze it at a number of agents. The guard alone
// would be too late: one reply can start dozens of agents before the first of them is on disk.
func (s Store) CountSpawn(process fleet.ProcessID, onDisk func() int) (reason string, refused bool) {
	if !s.Guarded() {
		return "", false
	}
	rules := slices.DeleteFunc(s.LastGood().Rules, func(rule config.Rule) bool {
		return rule.Agents == nil && rule.SpawnsPerMinute == nil || rule.Action() != string(fleet.ThenFreeze)
	})
	if len(rules) == 0 {
		return "", false
	}
	path := s.Path(spawnsDir, processName(process))
	err := s.Locked(func() error {
		count, _ := record.Read[spawnCount](path)
		if age(path) > spawnSettles {
			count.Total = 0 // Claude Code may have refused some of those that were counted
		}
		count.Total = max(count.Total, onDisk())
		count.Recent = slices.DeleteFunc(count.Recent, func(at time.Time) bool { return time.Since(at) > time.Minute })
		for _, rule := range rules {
			tooMany := rule.Agents != nil && count.Total >= int(*rule.Agents)
			tooFast := rule.SpawnsPerMinute != nil && len(count.Recent) >= int(*rule.SpawnsPerMinute)
			if tooMany || tooFast {
				reason = fmt.Sprintf("The user's rule %q has reached its limit.", rule.Title())
				refused = true
				return nil
			}
		}
		return record.Write(path, spawnCount{count.Total + 1, append(count.Recent, time.Now())})
	})
	s.Fault("count a spawn", err) // the spawn goes through, and the rule is left to the guard
	return reason, refused
}
