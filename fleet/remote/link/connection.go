package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/wire"
)

// connection matches answers to calls on one line. Nothing is ever sent again on another.
type connection struct {
	*wire.Line
	clock atomic.Int64 // the host's, as last heard
	ahead atomic.Int64 // by how many milliseconds that was of ours

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan wire.Message
}

func connect(ctx context.Context, s *session) *connection {
	c := &connection{waiting: map[uint64]chan wire.Message{}}
	c.Line = wire.Open(ctx, wire.End{
		In: s.out, Out: s.in, Patience: wire.LongestSilence, Clock: c.clock.Load, Receive: c.receive,
	})
	return c
}

func (c *connection) receive(_ *wire.Line, message wire.Message) {
	c.clock.Store(message.Clock)
	c.ahead.Store(message.Clock - time.Now().UnixMilli())
	if answer := c.stopWaiting(message.ID); answer != nil {
		answer <- message
	}
}

func (c *connection) startWaiting() (id uint64, answer chan wire.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	c.waiting[c.lastID] = make(chan wire.Message, 1)
	return c.lastID, c.waiting[c.lastID]
}

func (c *connection) stopWaiting(id uint64) chan wire.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

// exchange returns an answer as it came.
func (c *connection) exchange(ctx context.Context, method string, acts bool, body []byte) (wire.Message, error) {
	id, answer := c.startWaiting()
	defer c.stopWaiting(id)
	if err := c.Send(ctx, wire.Message{ID: id, Method: method, Body: body}); err != nil {
		return wire.Message{}, cmp.Or(ctx.Err(), fleet.Unreachable.With("the link is down, so nothing was sent"))
	}
	select {
	case message := <-answer:
		return message, nil
	case <-ctx.Done():
		go c.Send(c.Context(), wire.Message{ID: id}) //nolint:errcheck // with the line, the call ends too
		return wire.Message{}, ctx.Err()
	case <-c.Context().Done():
	}
	if acts {
		return wire.Message{}, fleet.Unreachable.With(
			"the link was lost before it answered, so it is not known whether that was done; it will not be sent again")
	}
	return wire.Message{}, fleet.Unreachable.With("the link was lost before it answered")
}

// callOn also returns the weight of the answer.
func callOn[Q, A any](ctx context.Context, c *connection, method wire.Method[Q, A], question Q) (A, int, error) {
	var answer A
	body, err := wire.Encode(question)
	if err != nil {
		return answer, 0, err
	}
	message, err := c.exchange(ctx, method.Name, method.Acts, body)
	if err != nil {
		return answer, 0, err
	}
	if len(message.Body) > 0 {
		if err := json.Unmarshal(message.Body, &answer); err != nil {
			var none A
			return none, 0, wire.Garbled(err)
		}
	}
	wire.Tame(&answer)
	if message.Fault != nil {
		return answer, 0, message.Fault
	}
	return answer, message.Weight(), nil
}

// Call asks a host, once its first connection has been made or has failed. An error names the host.
func Call[Q, A any](ctx context.Context, h *Host, method wire.Method[Q, A], question Q) (answer A, err error) {
	c, err := h.connection(ctx)
	if err != nil {
		return answer, err
	}
	if answer, _, err = callOn(ctx, c, method, question); err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%s: %w", h.config.Name, err)
	}
	return answer, err
}
