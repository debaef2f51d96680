package control

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/record"
)

// Claude Code's files do not say which session a /clear ended, so it is recorded as it happens.

// RecordClear notes that a process went on from one session to the next by /clear.
func (s Store) RecordClear(clear fleet.Clear) error {
	return s.createEmpty(clearsDir, clearName(clear))
}

func clearName(clear fleet.Clear) string {
	return record.FileName(clear.From) + "," + record.FileName(clear.To)
}

func (s Store) clears() []fleet.Clear {
	names := record.Names(s.Path(clearsDir))
	slices.Sort(names)
	clears := make([]fleet.Clear, len(names))
	for i, name := range names {
		from, to, _ := strings.Cut(name, ",")
		clears[i] = fleet.Clear{From: idOf(from), To: idOf(to)}
	}
	return clears
}

func idOf(fileName string) string {
	id, _ := url.QueryUnescape(fileName)
	return id
}

func processName(process fleet.ProcessID) string {
	return record.FileName(fmt.Sprint(process.PID, "-", process.Start))
}

// BeginClear is the first half of RecordClear, for a hook that hears of the two sessions in turn.
func (s Store) BeginClear(process fleet.ProcessID, from string) error {
	return s.createEmpty(leavingDir, processName(process)+","+record.FileName(from))
}

// EndClear is the second half.
func (s Store) EndClear(process fleet.ProcessID, to string) error {
	var faults []error
	for _, name := range record.Names(s.Path(leavingDir)) {
		if from, ours := strings.CutPrefix(name, processName(process)+","); ours {
			faults = append(faults, s.RecordClear(fleet.Clear{From: idOf(from), To: to}),
				record.Remove(s.Path(leavingDir, name)))
		}
	}
	return errors.Join(faults...)
}

// RecordMove is RecordClear for a session whose work has gone to another process, as /background sends it. Its
// marks go along. Only the first call for a move does anything, so a mark that is lifted later stays lifted.
func (s Store) RecordMove(from string, to fleet.Owner) error {
	clear := fleet.Clear{From: from, To: to.Session}
	if s.Has(clearsDir + "/" + clearName(clear)) {
		return nil
	}
	defer s.WakeRelays()
	return s.Locked(func() error {
		chain := chainOf(s.clears())
		var faults []error
		for _, name := range record.Names(s.Path(MarksDir)) {
			mark, err := record.Read[Mark](s.Path(MarksDir, name))
			if err != nil || chain.Account(mark.Owner.Session) != chain.Account(from) {
				continue
			}
			if mark.OnSession() {
				mark.Target = to.Session
			}
			mark.Owner = to
			if err = s.writeMark(mark); err == nil && mark.name() != name {
				err = record.Remove(s.Path(MarksDir, name))
			}
			faults = append(faults, err)
		}
		return errors.Join(append(faults, s.RecordClear(clear), s.updateFlags())...)
	})
}

func chainOf(clears []fleet.Clear) fleet.ClearChain {
	chain := fleet.ClearChain{}
	for _, clear := range clears {
		chain[clear.To] = clear.From
	}
	return chain
}
