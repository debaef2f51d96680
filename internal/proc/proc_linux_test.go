package proc

import (
	"testing"
	"time"
)

func TestARecordWithNoNamespace(t *testing.T) {
	var here, elsewhere Liveness
	// A process that another test starts in a namespace within the same tick rightly makes it unknown.
	for range 5 {
		cmd, id := sleeper(t)
		id.Domain = ""
		if got := Check(id, time.Now()); got != Alive {
			t.Fatalf("a running process is %v", got)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if here, elsewhere = Check(id, time.Now()), Check(id, time.Now().Add(-time.Hour)); here == Gone && elsewhere == Unknown {
			return
		}
		time.Sleep(tick)
	}
	t.Errorf("a record from this boot is %v, and one from another %v", here, elsewhere)
}
