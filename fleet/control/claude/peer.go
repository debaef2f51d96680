package claude

import (
	"context"
	"encoding/json"
	"net"
	"time"
)

// SendAsPeer gives a session a message on the socket that it has for other sessions. That needs nothing installed.
func SendAsPeer(ctx context.Context, socket, text string) error {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	connection, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer connection.Close()
	_ = connection.SetWriteDeadline(time.Now().Add(5 * time.Second)) // a socket always takes one
	return json.NewEncoder(connection).Encode(struct {
		Type    string  `json:"type"`
		Message message `json:"message"`
	}{"user", message{"user", text}})
}
