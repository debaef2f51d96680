package sweep

import (
	"testing"
	"testing/synctest"
	"time"

	"fleettop/fleet"
)

func TestARunnerHearsAStopAfterABadMessage(t *testing.T) {
	folder := Store(t.TempDir()).Folder("sw1")
	requests, hangUp, err := folder.listen()
	if err != nil {
		t.Fatal(err)
	}
	defer hangUp()
	for _, junk := range []string{"hello\n", `{"kind": 5}` + "\n", `{"kind":"pau`, "\x00\xff"} {
		pipe, err := folder.dial()
		if err != nil {
			t.Fatal(err)
		}
		_, err = pipe.WriteString(junk)
		pipe.Close()
		if err != nil || folder.View().send(Request{Kind: fleet.ActKill}) != nil {
			t.Fatalf("cannot send after %q: %v", junk, err)
		}
		if got := <-requests; got.Kind != fleet.ActKill {
			t.Errorf("after %q it heard %+v", junk, got)
		}
	}
}

func TestAnItemDoesNotTimeOutWhileALimitHoldsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock workClock
		ctx, cancel := clock.withTimeout(t.Context(), time.Hour, 10*time.Minute)
		defer cancel()
		began := time.Now()
		time.Sleep(20 * time.Minute)
		clock.hold(true)
		time.Sleep(8 * time.Hour)
		clock.hold(false)
		if <-ctx.Done(); time.Since(began) != 8*time.Hour+50*time.Minute {
			t.Errorf("it timed out after %v", time.Since(began))
		}
	})
}
