package sweep

import (
	"testing"

	"fleettop/fleet"
)

func TestARunnerHearsAStopAfterABadMessage(t *testing.T) {
	folder := Store(t.TempDir()).Folder("sw1")
	requests, hangUp, err := folder.Listen()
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
