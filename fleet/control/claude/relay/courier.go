package relay

import (
	"context"
	"io"
	"net"
	"net/http"
)

// Carry takes one event to the relay on a socket and brings back its answer, for a plugin that may not connect by
// itself.
func Carry(ctx context.Context, socket, path string, event io.Reader, answer io.Writer) error {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://fleettop"+path, event)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DialContext: dial}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(answer, response.Body)
	return err
}
