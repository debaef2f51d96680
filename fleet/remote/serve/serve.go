// Package serve is the far end of a line: this machine's engine, for a fleettop on another.
package serve

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/wire"
)

// lastActionWait is how long an action that has begun may go on once its client has gone.
const lastActionWait = 20 * time.Second

type handler struct {
	acts   bool
	answer func(ctx context.Context, question []byte) ([]byte, error)
}

type server struct {
	opts    local.Options
	version string
	ctx     context.Context
	working sync.WaitGroup

	mu       sync.Mutex
	handlers map[string]handler
	calls    map[uint64]context.CancelFunc
}

// Serve answers one client until it goes, or falls silent.
func Serve(ctx context.Context, opts local.Options, version string, in io.Reader, out io.Writer) error {
	if _, err := fmt.Fprint(out, "\n", wire.Greeting, wire.Protocol, "\n"); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{
		opts: opts, version: version, ctx: ctx, handlers: map[string]handler{}, calls: map[uint64]context.CancelFunc{},
	}
	handle(s, wire.Begin, s.begin)
	line := wire.Open(ctx, wire.End{
		In: &greeted{Reader: bufio.NewReader(in)}, Out: out, Patience: wire.LongestDesertion,
		Clock: func() int64 { return time.Now().UnixMilli() }, Receive: s.receive,
	})
	<-line.Context().Done()
	s.mu.Lock()
	stop()
	s.mu.Unlock()
	s.finish()
	if err := context.Cause(line.Context()); errors.Is(err, wire.ErrGarbled) {
		return errors.New("serve is started by another fleettop, over ssh; see `fleettop --host NAME`")
	}
	return nil
}

func (s *server) finish() {
	done := make(chan struct{})
	go func() {
		s.working.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(lastActionWait):
	}
}

// greeted begins after the client's greeting. Before that, a client sends empty lines to an rc file that reads some.
type greeted struct {
	*bufio.Reader
	begun bool
}

func (g *greeted) Read(into []byte) (int, error) {
	for !g.begun {
		line, err := g.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		g.begun = strings.HasPrefix(string(line), wire.Greeting)
	}
	return g.Reader.Read(into)
}

func handle[Q, A any](s *server, method wire.Method[Q, A], answer func(context.Context, Q) (A, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[method.Name] = handler{method.Acts, func(ctx context.Context, body []byte) ([]byte, error) {
		var question Q
		if err := json.Unmarshal(body, &question); err != nil {
			return nil, err
		}
		answered, err := answer(ctx, question)
		body, unsent := wire.Encode(answered)
		return body, errors.Join(err, unsent)
	}}
}

func (s *server) receive(line *wire.Line, call wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.calls[call.ID]; cancel != nil {
		cancel()
	}
	if call.Method == "" || s.ctx.Err() != nil {
		return
	}
	h, known := s.handlers[call.Method]
	base := s.ctx
	if h.acts && call.Method != wire.ProposeItems.Name { // a planner spends for nothing once nobody waits
		base = context.WithoutCancel(base)
	}
	ctx, cancel := context.WithCancel(base)
	s.calls[call.ID] = cancel
	s.working.Go(func() {
		defer s.forget(call.ID)
		var body []byte
		var err error
		switch {
		case !known:
			err = fleet.Invalid.With("there is no such call as " + call.Method)
		case h.acts && time.Since(time.UnixMilli(call.Clock)) > wire.ActionLapses:
			err = fleet.Unreachable.With("that took too long to arrive, so it was not done")
		default:
			body, err = h.answer(ctx, call.Body)
		}
		_ = line.Send(s.ctx, wire.Message{ID: call.ID, Body: body, Fault: fleet.AsError(err)}) // or its client has gone
	})
}

func (s *server) forget(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[id]()
	delete(s.calls, id)
}
