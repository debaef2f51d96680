package proc

import (
	"testing"
	"time"
)

func TestARecordWithNoNamespace(t *testing.T) {
	cmd, id := sleeper(t)
	id.Domain = ""
	if got := Check(id, time.Now()); got != Alive {
		t.Errorf("a running process is %v", got)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if here, elsewhere := Check(id, time.Now()), Check(id, time.Now().Add(-time.Hour)); here != Gone || elsewhere != Unknown {
		t.Errorf("a record from this boot is %v, and one from another %v", here, elsewhere)
	}
}
