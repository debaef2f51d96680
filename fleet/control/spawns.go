package control

import (
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/proc"
	"fleettop/sessionfs"
)

// spawnSettles is how long a spawn that was let through may take to show in the session's folder.
const spawnSettles = 5 * time.Second

// spawnCount is the spawns that were let through in one process.
type spawnCount struct {
	Total  int         `json:"total"`
	Recent []time.Time `json:"recent"` // those of the last minute
}

// countSpawn holds a session to the rules that freeze it at a number of agents. The guard alone
// would be too late: one reply can start dozens of agents before the first of them is on disk.
func (s Store) countSpawn(caller Caller) (reason string, refused bool) {
	if !s.has(guardedFlag) {
		return "", false
	}
	rules := slices.DeleteFunc(s.lastGood().Rules, func(rule config.Rule) bool {
		return rule.Agents == nil && rule.SpawnsPerMinute == nil || rule.Action() != string(fleet.ThenFreeze)
	})
	if len(rules) == 0 {
		return "", false
	}
	key := caller.SessionID
	if process, err := proc.Of(caller.PID); err == nil {
		key = fmt.Sprint(process.PID, "-", process.Start)
	}
	path := s.path(spawnsDir, fileName(key))
	_ = s.locked(func() error { // a fault lets the spawn through, and leaves the rule to the guard
		count, _ := readRecord[spawnCount](path)
		if age(path) > spawnSettles {
			count.Total = 0 // Claude Code may have refused some of those that were counted
		}
		count.Total = max(count.Total, len(sessionfs.ListAgents(caller.Transcript)))
		count.Recent = slices.DeleteFunc(count.Recent, func(at time.Time) bool { return time.Since(at) > time.Minute })
		for _, rule := range rules {
			if rule.Agents != nil && count.Total >= int(*rule.Agents) || rule.SpawnsPerMinute != nil && len(count.Recent) >= int(*rule.SpawnsPerMinute) {
				reason, refused = fmt.Sprintf("The user's rule %q has reached its limit.", rule.Title()), true
				return nil
			}
		}
		return writeRecord(path, spawnCount{count.Total + 1, append(count.Recent, time.Now())})
	})
	return reason, refused
}
