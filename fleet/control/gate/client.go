package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"fleettop/fleet/control"
)

const (
	// answerPatience is how long a guard may be silent before it is taken to be hung.
	answerPatience = Poll + 3*time.Second
	pingPatience   = 2 * time.Second
	applyPatience  = 30 * time.Second
	// idleConnections lets each of a session's agents keep its connection.
	idleConnections = 128
)

// errOlderGuard is the fault of a guard that would not know all that is asked of it.
var errOlderGuard = errors.New("the guard is that of an older fleettop")

// Client talks to the guard of a store.
type Client struct {
	store control.Store
	http  *http.Client
}

// NewClient returns a client that has not connected yet.
func NewClient(store control.Store) Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		path, err := store.SocketPath(control.GuardSocket)
		if err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}
	return Client{
		store, &http.Client{Transport: &http.Transport{DialContext: dial, MaxIdleConnsPerHost: idleConnections}},
	}
}

func post[T any](ctx context.Context, c Client, patience time.Duration, path string, message T) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := json.Marshal(message)
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://guard"+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return Reply{}, err
	}
	var reply Reply
	if err := json.Unmarshal(body, &reply); err != nil {
		return Reply{}, fmt.Errorf("the guard answered %s: %.200s", response.Status, body)
	}
	if reply.Revision < control.Revision {
		return Reply{}, errOlderGuard
	}
	return reply, nil
}

// Answers reports whether a guard is at work.
func (c Client) Answers() bool {
	_, err := post(context.Background(), c, pingPatience, PingPath, Sender{})
	return err == nil
}

// Apply returns once a guard has applied the limits as they now are. It starts one if that is called for.
func (c Client) Apply(ctx context.Context, setup control.Setup) error {
	defer c.http.CloseIdleConnections()
	if c.Answers() {
		if _, err := post(ctx, c, applyPatience, ApplyPath, Sender{}); err == nil {
			return nil
		}
	}
	if !c.store.Guarded() {
		return nil
	}
	return c.store.StartGuard(ctx, setup)
}
