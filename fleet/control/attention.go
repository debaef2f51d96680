package control

import (
	"errors"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// attendance is a UI at which the user is looking.
type attendance struct {
	UI    fleet.ProcessID `json:"ui"`
	Until time.Time       `json:"until"`
}

// Attend records that the user is at this process's UI, and can be taken to be for so much longer.
func (s Store) Attend(longer time.Duration) error {
	self, err := proc.Of(os.Getpid())
	path := s.Path(attendedDir, processName(self))
	if longer <= 0 {
		return record.Remove(path)
	}
	now := time.Now()
	return errors.Join(err, record.Write(path, attendance{self, now.Add(longer)}), record.Write(s.Path(visitFile), now))
}

// Attended reports whether the user is looking at any UI.
func (s Store) Attended() bool {
	return slices.ContainsFunc(record.ReadFolder[attendance](s.Path(attendedDir)), func(each attendance) bool {
		return time.Now().Before(each.Until) && proc.Check(each.UI, time.Time{}) == proc.Alive
	})
}

// LastVisit is when the user last touched a UI, or zero.
func (s Store) LastVisit() time.Time {
	at, _ := record.Read[time.Time](s.Path(visitFile))
	return at
}

// NoteSeen records that the user has seen how a session's turn or a sweep ended. Each has one such need at a time.
func (s Store) NoteSeen(owner, need string) error {
	return Unwritable(record.Write(s.Path(seenDir, record.FileName(owner)), need))
}
