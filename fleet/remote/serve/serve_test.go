package serve

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/xdg"
)

// ask has a new server take a plan, from a client that last heard of it some time ago.
func ask(t *testing.T, hello wire.Hello, heardAgo time.Duration) (fault *fleet.Error, state string) {
	opts := local.Options{Roots: []string{t.TempDir()}, Dirs: xdg.Dirs{Config: t.TempDir(), State: t.TempDir()}}
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), opts, "test", fromClient, toClient) }()
	in := bufio.NewReader(fromServer)
	for line := ""; !strings.HasPrefix(line, wire.Greeting); {
		line, _ = in.ReadString('\n')
	}
	fmt.Fprintln(toServer, "\n"+wire.Greeting+wire.Protocol)
	answers := make(chan wire.Message, 1)
	line := wire.Open(t.Context(), wire.End{
		In: in, Out: toServer, Patience: time.Minute,
		Clock: func() int64 { return time.Now().Add(-heardAgo).UnixMilli() },
		Receive: func(_ *wire.Line, message wire.Message) {
			if message.ID != 0 {
				answers <- message
			}
		},
	})
	greeting, _ := wire.Encode(hello)
	plan, _ := wire.Encode(fleet.Plan{Action: fleet.Action{Kind: fleet.ActForget, Before: time.Now()}, Ask: true})
	for i, call := range []wire.Message{{Method: wire.Begin.Name, Body: greeting}, {Method: wire.Do.Name, Body: plan}} {
		call.ID = uint64(i + 1)
		if err := line.Send(t.Context(), call); err != nil {
			t.Fatal(err)
		}
		fault = (<-answers).Fault
	}
	toServer.Close()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	return fault, opts.Dirs.State
}

func TestAHostRefusesWhatIsLateOrForbidden(t *testing.T) {
	for name, c := range map[string]struct {
		client   wire.Client
		heardAgo time.Duration
		want     fleet.ErrorKind
	}{
		"in time":   {wire.Client{}, time.Second, ""},
		"late":      {wire.Client{}, wire.LongestSilence, fleet.Unreachable},
		"read-only": {wire.Client{ReadOnly: true}, 0, fleet.Forbidden},
	} {
		fault, state := ask(t, wire.Hello{Client: c.client}, c.heardAgo)
		written, _ := os.ReadDir(state)
		if done := len(written) > 0; done != (c.want == "") || (fault == nil) != done || !done && fault.Kind != c.want {
			t.Errorf("%s: got %v, with %d files written", name, fault, len(written))
		}
	}
}
