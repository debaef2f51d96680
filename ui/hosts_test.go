package ui

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"fleettop/fleet"
	remote "fleettop/fleet/remote/wire"
)

// fromHost is a snapshot as a host has sent it, with some edit to its bytes.
func fromHost(t *testing.T, snapshot *fleet.Snapshot, edit func([]byte) []byte) *fleet.Snapshot {
	update, _ := new(remote.Sender).Update(snapshot)
	body, err := remote.Encode(update)
	if err != nil {
		t.Fatal(err)
	}
	var heard remote.Update
	_ = json.Unmarshal(edit(body), &heard) // what fits its type is still read
	remote.Tame(&heard)
	mirrored, err := remote.NewMirror("far").Apply(heard, len(body))
	if err != nil {
		mirrored = &fleet.Snapshot{}
	}
	mirrored.At = snapshot.At
	mirrored.Hosts = []fleet.Host{{Name: "far", Status: fleet.HostConnected}}
	return mirrored
}

func TestNothingThatAHostSendsBreaksTheScreen(t *testing.T) {
	value := regexp.MustCompile(`:(-?[0-9.]+|"[^"\\]*"|null|true|false)`)
	odd := []string{
		"0", "-1", "1", "99999999999", "1e300", "null", "[null]", "{}", `""`, `"\u001b[2J"`, "true",
		`"9999-12-31T00:00:00Z"`, `"1970-01-02T00:00:00Z"`,
	}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		source := busySource()
		source.snapshot = fromHost(t, source.snapshot, func(body []byte) []byte {
			return value.ReplaceAllFunc(body, func(old []byte) []byte {
				edited := []byte(":" + odd[random.IntN(len(odd))])
				isTime := len(old) > 12 && old[6] == '-' && old[12] == 'T'
				if random.IntN(4) > 0 || isTime != (len(edited) > 20) {
					return old
				}
				return edited
			})
		})
		onScreenThrough(t, source, 80, 24, source, Options{}, func(s *screen) { playAtRandom(s, seed, false) })
	}
}

func TestAnUnreachableHostShowsItsCauseAndAge(t *testing.T) {
	source := busySource()
	source.snapshot = fromHost(t, source.snapshot, func(body []byte) []byte { return body })
	source.snapshot.Hosts[0] = fleet.Host{
		Name: "far", Status: fleet.HostUnreachable, HeardAt: source.snapshot.At.Add(-3 * time.Minute),
		Fault: fleet.Problem{What: "no route", Fix: "find one"},
	}
	onScreenThrough(t, source, 120, 40, source, Options{}, func(s *screen) {
		s.shows("far is unreachable, shown as 3m ago: no route (@)", "✗ far:shop")
		s.press("@")
		s.shows("find one", "r reconnect now")
		source.ask = fleet.Plan{}
		s.press("r")
		if len(source.done) != 1 || source.done[0].Kind != fleet.ActReconnect || source.done[0].Hosts[0] != "far" {
			t.Errorf("did %+v", source.done)
		}
	})
}
