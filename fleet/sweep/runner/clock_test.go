package runner

import (
	"testing"
	"testing/synctest"
	"time"
)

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
