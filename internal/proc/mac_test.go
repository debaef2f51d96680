package proc

import (
	"testing"
	"time"

	"fleettop/fleet"
)

func TestAMacsRegistrationIsProvedByItsStart(t *testing.T) {
	cmd, _ := sleeper(t)
	running, err := mac{}.describe(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	const ps = "Mon Jan _2 15:04:05 2006  "
	started := running.Started.UTC()
	for name, test := range map[string]struct {
		start, domain string
		lag           time.Duration // of the record, behind the start
		want          Liveness
	}{
		"a spare that waited for a job": {started.Format(ps), "darwin", 40 * time.Minute, Alive},
		"with no domain":                {started.Format(ps), "", time.Second, Alive},
		"a reused pid":                  {started.Add(-time.Second).Format(ps), "darwin", time.Second, Gone},
		"an old version":                {"", "", time.Second, Alive},
		"an old version's reused pid":   {"", "", -time.Minute, Gone},
		"an old version in a container": {"", "", time.Hour, Unknown},
		"a container":                   {"4711", "linux:machine:pid:[1]", time.Second, Unknown},
	} {
		id := Registered(fleet.ProcessID{PID: running.PID, Start: test.start, Domain: test.domain})
		if got := check(mac{}, id, started.Add(test.lag)); got != test.want {
			t.Errorf("%s is %v, want %v", name, got, test.want)
		}
		if test.want == Alive && test.start != "" && id != running.ProcessID {
			t.Errorf("%s has the identity %v, and the process %v", name, id, running.ProcessID)
		}
	}
}

func TestADayOfOneDigitIsOneIdentityHoweverItIsPadded(t *testing.T) {
	padded := Registered(fleet.ProcessID{PID: 7, Start: "Fri Aug  7 13:27:17 2026", Domain: "darwin"})
	plain := Registered(fleet.ProcessID{PID: 7, Start: "Fri Aug 7 13:27:17 2026", Domain: "darwin"})
	if plain != padded {
		t.Errorf("got %v and %v", plain, padded)
	}
}
