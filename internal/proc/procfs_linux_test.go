package proc

import (
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestARecordWithNoNamespace(t *testing.T) {
	cmd, _ := sleeper(t)
	info, _ := procfs{}.describe(cmd.Process.Pid)
	id := info.ProcessID
	id.Domain = ""
	if got := check(procfs{}, id, time.Now()); got != Alive {
		t.Fatalf("a running process is %v", got)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if nested(id.PID) {
		t.Error("a process that has ended is taken to be in a container")
	}
	id.Start = quietTickBefore(t, id.Start)
	if got := check(procfs{}, id, time.Now()); got != Gone {
		t.Errorf("a record from this boot is %v", got)
	}
	if got := check(procfs{}, id, time.Now().Add(-time.Hour)); got != Unknown {
		t.Errorf("a record from another boot is %v", got)
	}
}

// quietTickBefore returns a past tick in which no running process began, since one that another
// test starts in a namespace could rightly be the record's.
func quietTickBefore(t *testing.T, start string) string {
	all, err := procfs{}.list()
	if err != nil {
		t.Fatal(err)
	}
	for ticks, _ := strconv.Atoi(start); ; ticks-- {
		earlier := strconv.Itoa(ticks - 1)
		if !slices.ContainsFunc(all, func(info Info) bool { return info.Start == earlier }) {
			return earlier
		}
	}
}
