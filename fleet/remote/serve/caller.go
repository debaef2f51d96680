package serve

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"

	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/wire"
)

const (
	callerVariable = "FLEETTOP_CALLER"
	callerFD       = 3
)

// Caller is the client, as a command that runs for it sees it. No argument can change what it says.
type Caller struct {
	wire.Client
	Roots []string

	pipe *os.File
}

func callerOf(opts local.Options) *Caller {
	client := wire.Client{Host: opts.HostName, ReadOnly: opts.ReadOnly, ByAgent: opts.ByAgent}
	return &Caller{Client: client, Roots: opts.Roots}
}

func (c *Caller) variable() string {
	value, _ := json.Marshal(c) // its fields cannot fail
	return callerVariable + "=" + string(value)
}

// TakeCaller returns the client for which this process runs, or nil. What the process starts does not inherit it.
func TakeCaller() *Caller {
	var caller Caller
	if json.Unmarshal([]byte(os.Getenv(callerVariable)), &caller) != nil {
		return nil
	}
	os.Unsetenv(callerVariable)
	syscall.CloseOnExec(callerFD)
	caller.pipe = os.NewFile(callerFD, "caller")
	return &caller
}

// Ask waits for the answer of the client's user.
func (c *Caller) Ask(request wire.Request) (string, error) {
	var input wire.Input
	if err := json.NewEncoder(c.pipe).Encode(request); err != nil {
		return "", err
	}
	if err := json.NewDecoder(c.pipe).Decode(&input); err != nil {
		return "", err
	} else if input.Refusal != "" {
		return "", errors.New(input.Refusal)
	}
	return input.Answer, nil
}
