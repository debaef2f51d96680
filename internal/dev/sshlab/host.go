// Package sshlab is real OpenSSH hosts for tests and the benchmark. A host listens on no port: its sshd is started
// for each connection, in namespaces of its own, behind a link that can be slowed or cut. It needs root and socat.
package sshlab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fleettop/internal/safetext"
)

// Lab is a client's keys and config, and its hosts.
type Lab struct {
	dir   string
	tools string // Debian's packages, unpacked
	hosts []*Host
}

// Machine is what a host is like.
type Machine struct {
	Name, Home   string
	Environ      []string
	RoundTrip    time.Duration
	SharesTheNet bool // it reaches this process's loopback, and not none at all
}

// Host is a Machine that can be logged in to.
type Host struct {
	Machine
	Bytes atomic.Int64 // that have crossed its link, either way

	lab      *Lab
	listener net.Listener
	open     sync.RWMutex // is locked while the link is cut
}

// New makes a client in a folder, whose path must be short enough for a socket.
func New(dir, tools string) (*Lab, error) {
	lab := &Lab{dir: dir, tools: tools}
	const config = "Host *\nUser root\nIdentityFile %[1]s/key\nIdentitiesOnly yes\nIdentityAgent none\n" +
		"UserKnownHostsFile %[1]s/known_hosts\nGlobalKnownHostsFile /dev/null\nUpdateHostKeys no\n" +
		"ProxyCommand socat - UNIX-CONNECT:%[1]s/%%n.sock\n"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	script := fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", lab.program("usr/bin/ssh"), lab.path("config"))
	return lab, errors.Join(
		os.WriteFile(lab.path("config"), fmt.Appendf(nil, config, dir), 0o600),
		os.WriteFile(lab.SSH(), []byte(script), 0o700), lab.makeKey("key"))
}

func (l *Lab) path(name string) string { return filepath.Join(l.dir, name) }

// SSH is the client's ssh, which knows nothing of the user's own ~/.ssh.
func (l *Lab) SSH() string { return l.path("ssh") }

func (l *Lab) program(path string) string {
	libraries, _ := filepath.Glob(filepath.Join(l.tools, "usr/lib/*-linux-gnu"))
	return safetext.ShellLine([]string{
		"env", "LD_LIBRARY_PATH=" + strings.Join(libraries, ":"), filepath.Join(l.tools, path),
	})
}

func (l *Lab) makeKey(name string) error {
	command := l.program("usr/bin/ssh-keygen") + " -q -t ed25519 -N '' -C '' -f " + safetext.ShellWord(l.path(name))
	if output, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
		return fmt.Errorf("ssh-keygen: %w: %s", err, output)
	}
	return nil
}

// Add starts a host whose key the client does not know yet.
func (l *Lab) Add(machine Machine) (h *Host, err error) {
	h = &Host{Machine: machine, lab: l}
	var environment []string
	for _, variable := range machine.Environ {
		environment = append(environment, `"`+variable+`"`)
	}
	config := fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nUsePAM no\nPidFile none\nSetEnv %s\n",
		h.file("key"), l.path("key.pub"), strings.Join(environment, " "))
	users := "root:x:0:0::" + machine.Home + ":/bin/bash\nsshd:x:990:65534::/run/sshd:/bin/false\n"
	err = errors.Join(l.makeKey(machine.Name+".key"),
		os.WriteFile(h.file("config"), []byte(config), 0o600), os.WriteFile(h.file("passwd"), []byte(users), 0o644))
	if err != nil {
		return nil, err
	}
	if h.listener, err = net.Listen("unix", h.file("sock")); err != nil {
		return nil, err
	}
	l.hosts = append(l.hosts, h)
	go h.accept()
	return h, nil
}

// Close takes no more connections. Those that are open end with their clients.
func (l *Lab) Close() {
	for _, h := range l.hosts {
		h.listener.Close()
	}
}

func (h *Host) file(kind string) string { return h.lab.path(h.Name + "." + kind) }

// Trust has the client know the host's key.
func (h *Host) Trust() error {
	key, err := os.ReadFile(h.file("key.pub"))
	known, _ := os.ReadFile(h.lab.path("known_hosts")) // the first makes it
	return errors.Join(err, os.WriteFile(h.lab.path("known_hosts"), fmt.Appendf(known, "%s %s", h.Name, key), 0o600))
}

// Cut holds back all that is sent either way, with no word to either end.
func (h *Host) Cut() { h.open.Lock() }

// Heal delivers what was held back, as TCP would.
func (h *Host) Heal() { h.open.Unlock() }

func (h *Host) accept() {
	for {
		client, err := h.listener.Accept()
		if err != nil {
			return
		}
		go h.serve(client)
	}
}

func (h *Host) serve(client net.Conn) {
	defer client.Close()
	// Its /usr/local/bin is empty, so that no claude or fleettop of this machine's is found.
	script := fmt.Sprintf("mount -t tmpfs tmpfs /run && mkdir -m 755 /run/sshd && "+
		"mount -t tmpfs tmpfs /usr/local/bin && mount --bind %s /etc/passwd && hostname %s && exec %s -i -f %s -E %s",
		h.file("passwd"), h.Name, h.lab.program("usr/sbin/sshd"), h.file("config"), h.file("log"))
	namespaces := []string{"--mount", "--uts", "--ipc"}
	if !h.SharesTheNet {
		namespaces = append(namespaces, "--net")
	}
	sshd := exec.Command("unshare", append(namespaces, "sh", "-c", script)...)
	sshd.Env = []string{"PATH=/usr/bin:/bin"}
	in, inErr := sshd.StdinPipe()
	out, outErr := sshd.StdoutPipe()
	if cmp.Or(inErr, outErr, sshd.Start()) != nil {
		return
	}
	go h.carry(in, client)
	h.carry(client, out)
	_ = sshd.Wait() // its log says why it ended
}

type packet struct {
	data []byte
	due  time.Time
}

func (h *Host) carry(to io.WriteCloser, from io.Reader) {
	const packetsUnderWay = 256
	defer to.Close()
	packets := make(chan packet, packetsUnderWay)
	go func() {
		defer close(packets)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			packets <- packet{slices.Clone(buffer[:n]), time.Now().Add(h.RoundTrip / 2)}
			if err != nil {
				return
			}
		}
	}()
	for each := range packets {
		time.Sleep(time.Until(each.due))
		h.open.RLock()
		h.Bytes.Add(int64(len(each.data)))
		h.open.RUnlock()
		_, _ = to.Write(each.data) // an end that has gone closes the other
	}
}
