// Package wire is what two fleettops say to each other: calls and their answers, as compressed lines of JSON.
package wire

import (
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/internal/plainjson"
)

const (
	beatEvery = 4 * time.Second
	// LongestSilence is when a client gives a host up.
	LongestSilence = 9 * time.Second
	// ActionLapses is when a host refuses an action, counted from the last that its client had heard. It is
	// less than LongestSilence, so nothing that was stuck in the network is done after the client has given up.
	ActionLapses = LongestSilence - 250*time.Millisecond
	// LongestDesertion is when a host gives its client up.
	LongestDesertion = 12 * time.Second

	largestMessage = 64 << 20
	// heaviestMessage bounds what a message takes once it is decoded.
	heaviestMessage = 512 << 20
)

// ErrSilent is the end of a line on which nothing has come for too long.
var ErrSilent = errors.New("it has stopped answering")

// Message is a call, an answer or, with no ID, a heartbeat.
type Message struct {
	ID     uint64       `json:"id,omitempty"`
	Clock  int64        `json:"t,omitempty"` // the host's, in Unix milliseconds: now or, from a client, as last heard
	Method string       `json:"m,omitempty"` // a call with none cancels that with its ID
	Fault  *fleet.Error `json:"fault,omitempty"`
	Body   []byte       `json:"-"` // follows after a tab
}

// Weight is roughly the most memory that the body can take once it is decoded.
func (m Message) Weight() int {
	const perByte, perObject, perList = 6, 600, 64
	return perByte*len(m.Body) + perObject*bytes.Count(m.Body, []byte("{")) + perList*bytes.Count(m.Body, []byte("["))
}

// Line is one end of a connection. It sends heartbeats, and ends when the other's stop.
type Line struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	outbox  chan Message
	heardAt atomic.Int64
}

// End says how one end of a Line behaves.
type End struct {
	In       io.Reader
	Out      io.Writer
	Patience time.Duration
	Clock    func() int64
	Receive  func(*Line, Message) // must not block
}

// Open starts a line. Its caller closes the streams once it has ended.
func Open(ctx context.Context, end End) *Line {
	line := &Line{outbox: make(chan Message)}
	line.ctx, line.end = context.WithCancelCause(ctx)
	line.heardAt.Store(time.Now().UnixMilli())
	go func() { line.end(line.read(end)) }()
	go func() { line.end(line.write(end)) }()
	return line
}

// Context ends with the line, and has the cause.
func (l *Line) Context() context.Context { return l.ctx }

// Close ends the line.
func (l *Line) Close(cause error) { l.end(cause) }

// HeardAt is when anything last came.
func (l *Line) HeardAt() time.Time { return time.UnixMilli(l.heardAt.Load()) }

// Send fails only if nothing of the message was sent.
func (l *Line) Send(ctx context.Context, message Message) error {
	select {
	case l.outbox <- message:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-l.ctx.Done():
		return context.Cause(l.ctx)
	}
}

func (l *Line) write(end End) error {
	packet := bufio.NewWriterSize(end.Out, 32<<10)
	out, err := flate.NewWriter(packet, flate.BestSpeed)
	beat := time.NewTimer(beatEvery)
	defer beat.Stop()
	for err == nil {
		var message Message
		select {
		case message = <-l.outbox:
		case <-beat.C:
		case <-l.ctx.Done():
			return nil
		}
		beat.Reset(beatEvery)
		message.Clock = end.Clock()
		head, _ := json.Marshal(message) // its fields cannot fail
		_, err = fmt.Fprintf(out, "%s\t%s\n", head, message.Body)
		err = errors.Join(err, out.Flush(), packet.Flush())
	}
	return err
}

func (l *Line) read(end End) error {
	silence := time.AfterFunc(end.Patience, func() { l.end(ErrSilent) })
	defer silence.Stop()
	lines := bufio.NewScanner(flate.NewReader(notingReader{end.In, func() {
		l.heardAt.Store(time.Now().UnixMilli())
		silence.Reset(end.Patience)
	}}))
	lines.Buffer(nil, largestMessage)
	for lines.Scan() && lines.Err() == nil && l.ctx.Err() == nil {
		head, body, _ := bytes.Cut(lines.Bytes(), []byte("\t"))
		message := Message{Body: body}
		if err := json.Unmarshal(head, &message); err != nil {
			return Garbled(err)
		} else if message.Weight() > heaviestMessage {
			return Garbled(ErrTooLarge)
		}
		message.Body = bytes.Clone(body)
		end.Receive(l, message)
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](lines.Err()); corrupt {
		return Garbled(errors.New("something else there writes to its standard output"))
	} else if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Garbled(ErrTooLarge)
	}
	return io.EOF
}

// The faults in what the other end says.
var (
	ErrGarbled  = errors.New("what it sent cannot be used")
	ErrTooLarge = errors.New("it is too large")
)

// Garbled wraps a cause in ErrGarbled.
func Garbled(cause error) error { return fmt.Errorf("%w: %w", ErrGarbled, cause) }

// notingReader counts any byte as a sign of life, since a large message can be long on its way.
type notingReader struct {
	io.Reader
	note func()
}

func (r notingReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if n > 0 {
		r.note()
	}
	return n, err
}

// Encode returns the body of a message.
func Encode[T any](value T) ([]byte, error) {
	body, err := plainjson.Marshal(value)
	if err == nil && (len(body) > largestMessage-1<<10 || Message{Body: body}.Weight() > heaviestMessage) {
		return nil, fmt.Errorf("that is too large to send, at %d MB", len(body)>>20)
	}
	return body, err
}
