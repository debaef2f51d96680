package control

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/record"
)

// longestSocketPath is what every system takes.
const longestSocketPath = 100

// SocketPath says where the socket with a name is: in the store or, if that path is too long for a
// socket, in a folder of the user's own under /tmp.
func (s Store) SocketPath(name string) (string, error) {
	if path := s.Path(name); len(path) <= longestSocketPath {
		return path, nil
	}
	dir := fmt.Sprintf("/tmp/fleettop-%d", os.Getuid())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(stat.Uid) != os.Getuid() || info.Mode() != os.ModeDir|0o700 {
		return "", fmt.Errorf("%s is not a folder of this user's alone; remove it", dir)
	}
	return filepath.Join(dir, fmt.Sprintf("%x-%s", xxhash.Sum64String(s.dir), name)), nil
}

// Listen opens the socket with a name, in place of any that had it. Closing it leaves the file,
// which may be a successor's by then.
func (s Store) Listen(name string) (net.Listener, error) {
	path, err := s.SocketPath(name)
	if err != nil {
		return nil, err
	}
	if err := record.Remove(path); err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// RemoveSocket removes the file of a socket that nobody will open again.
func (s Store) RemoveSocket(name string) error {
	path, err := s.SocketPath(name)
	if err != nil {
		return err
	}
	return record.Remove(path)
}
