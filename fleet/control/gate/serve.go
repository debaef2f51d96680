package gate

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"fleettop/internal/descriptors"
)

// Handle has a server answer the messages of one type, as JSON.
func Handle[In, Out any](mux *http.ServeMux, path string, answer func(context.Context, In) Out) {
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var message In
		err := json.NewDecoder(r.Body).Decode(&message)
		// A part in a new shape is no reason to lose the rest.
		if _, partly := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !partly {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(answer(r.Context(), message)) // the asker may have gone
	})
}

// Serve answers on a listener until the function that it returns is called. Its connections take at most a
// third of the descriptors, so that a crowd of agents leaves some for marks. The rest wait their turn.
func Serve(listener net.Listener, mux *http.ServeMux) (stop func()) {
	open := make(chan struct{}, descriptors.Limit()/3)
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(open) > cap(open)/2 { // idle ones must not fill it
				w.Header().Set("Connection", "close")
			}
			mux.ServeHTTP(w, r)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew: // the server accepts no other until this returns
				open <- struct{}{}
			case http.StateClosed:
				<-open
			}
		},
	}
	go func() { _ = server.Serve(listener) }() // its error is that it was closed
	return func() { _ = server.Close() }
}
