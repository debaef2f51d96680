// Package scriptedapi is a Messages API on loopback whose answers come from a Go function.
// It lets tests and benchmarks run real Claude Code without an account, and its log is what they assert on.
package scriptedapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Script answers one turn of a main thread or an agent. It is called from many goroutines at once.
type Script func(Request) Reply

// Server is a running API.
type Server struct {
	URL string

	script Script
	http   *httptest.Server
	mu     sync.Mutex
	log    Log
}

// Start serves the script on a free loopback port. Side calls are logged and answered without it.
func Start(script Script) *Server {
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.serveMessage)
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, r *http.Request) {
		sendJSON(w, http.StatusOK, fmt.Appendf(nil, `{"input_tokens":%d}`, max(r.ContentLength/4, 1)))
	})
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close cuts all open streams and stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Turns is the log so far without side calls.
func (s *Server) Turns() Log {
	return s.All().Where(func(c Call) bool { return !c.IsSide() })
}

// All is the whole log so far.
func (s *Server) All() Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(Log(nil), s.log...)
}

func (s *Server) serveMessage(w http.ResponseWriter, r *http.Request) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request, err := parseRequest(r.Header, raw)
	if err != nil {
		sendError(w, &Error{Status: http.StatusBadRequest, Type: "invalid_request_error", Message: err.Error()})
		return
	}
	end := s.begin(request)
	reply := Say("ok")
	if !request.IsSide() {
		reply = s.script(request)
	}
	w.Header().Set("Request-Id", newID("req"))
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	m := newMessage(request.Model, reply)
	streaming := request.stream && reply.Err == nil
	if streaming {
		w.Header().Set("Content-Type", "text/event-stream")
		sendEvents(w, m.opening())
	}
	// Each outcome is logged before it is sent, so whatever the client does next finds it in the log.
	switch {
	case !hold(r.Context(), w, reply, streaming) || reply.Cut:
		end(http.StatusOK, Usage{}, true)
		panic(http.ErrAbortHandler)
	case reply.Err != nil:
		end(reply.Err.Status, Usage{}, false)
		sendError(w, reply.Err)
	case streaming:
		end(http.StatusOK, m.Usage, false)
		sendEvents(w, m.rest()...)
	default:
		end(http.StatusOK, m.Usage, false)
		sendJSON(w, http.StatusOK, mustMarshal(m))
	}
}

// begin logs a request and returns the function that logs its outcome.
func (s *Server) begin(request Request) func(status int, served Usage, cut bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := len(s.log)
	s.log = append(s.log, Call{Request: request, Start: time.Now()})
	return func(status int, served Usage, cut bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		call := &s.log[index]
		call.End = time.Now()
		call.Status = status
		call.Usage = served
		call.Cut = cut
	}
}

// hold waits out the reply's delay, and reports whether the client is still there.
func hold(ctx context.Context, w http.ResponseWriter, reply Reply, ping bool) bool {
	delay := time.After(reply.Delay)
	until := reply.Until
	pings := time.Tick(time.Second)
	for delay != nil || until != nil {
		select {
		case <-delay:
			delay = nil
		case <-until:
			until = nil
		case <-pings:
			if ping {
				sendEvents(w, event{Type: "ping"})
			}
		case <-ctx.Done():
			return false
		}
	}
	return ctx.Err() == nil
}

func sendEvents(w http.ResponseWriter, events ...event) {
	for _, e := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, mustMarshal(e))
	}
	_ = http.NewResponseController(w).Flush() // a client that left shows in the request's context
}

func sendError(w http.ResponseWriter, e *Error) {
	sendJSON(w, e.Status, mustMarshal(event{Type: "error", Error: e}))
}

func sendJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
