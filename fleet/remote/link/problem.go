package link

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet/remote/wire"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// problem is why a host cannot be reached.
type problem struct {
	What, Fix string
	lasting   bool // it will not pass by itself, and many tries could get the user locked out
	canUpload bool
}

func (p problem) Error() string { return p.What }

// absence describes a host that has no fleettop that will do, from what serveScript found there.
func absence(host, found string) problem {
	machine, version, _ := strings.Cut(found, ";")
	p := problem{What: "fleettop is not installed there", lasting: true}
	if version = strings.TrimPrefix(version, "fleettop version "); version != "" {
		p.What = "its fleettop is of another version (" + humanize.Gist(version, 60) + ")"
	}
	goNames := strings.NewReplacer(" ", "/", "x86_64", "amd64", "aarch64", "arm64")
	platform := humanize.Gist(goNames.Replace(strings.ToLower(machine)), 40)
	if p.canUpload = platform == runtime.GOOS+"/"+runtime.GOARCH; p.canUpload {
		p.Fix = fmt.Sprintf("`fleettop --host %s hosts upload` sends it this one", safetext.ShellWord(host))
	} else {
		p.Fix = fmt.Sprintf("install this version's build for %s there, in ~/.local/bin or on the PATH", platform)
	}
	return p
}

// explain ends the session, and finds the cause of its failure in what ssh has said.
func (s *session) explain(host string, err error) problem {
	closed := errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE)
	if closed {
		select {
		case <-s.ended:
		case <-time.After(time.Second):
		}
	}
	s.close()
	if known, isKnown := errors.AsType[problem](err); isKnown {
		return known
	} else if !closed {
		return problem{What: err.Error(), lasting: errors.Is(err, wire.ErrGarbled)}
	}
	said := strings.TrimSpace(s.stderr.String())
	byHand := "`ssh " + safetext.ShellWord(host) + "`"
	switch {
	case strings.Contains(said, "REMOTE HOST IDENTIFICATION HAS CHANGED"):
		return problem{What: "its host key has changed", Fix: "run " + byHand + " to see what ssh says", lasting: true}
	case strings.Contains(said, "Host key verification failed"):
		return problem{
			What: "its host key, or its jump host's, is not known", lasting: true,
			Fix: "run " + byHand + " once to check and accept it",
		}
	case strings.Contains(said, "Permission denied ("), strings.Contains(said, "Too many authentication failures"):
		return problem{
			What: causeIn(said), lasting: true,
			Fix: "make " + byHand + " work with no question: load your key with ssh-add, or keep a ControlMaster open",
		}
	}
	return problem{What: cmp.Or(causeIn(said), "the connection was closed")}
}

// causeIn returns the last line that is more than ssh's word that a jump has ended.
func causeIn(said string) string {
	for _, line := range slices.Backward(strings.Split(said, "\n")) {
		line = strings.TrimSpace(line)
		isAftermath := strings.Contains(line, "UNKNOWN port") || line == "stdio forwarding failed" ||
			strings.HasPrefix(line, "kex_exchange_identification")
		if line != "" && !isAftermath {
			return humanize.Gist(strings.TrimSuffix(strings.TrimPrefix(line, "ssh: "), "."), 200)
		}
	}
	return ""
}
