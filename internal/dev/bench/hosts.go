package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fleettop/internal/atomicfile"
	"fleettop/internal/dev/sshlab"
)

const roundTrip = 50 * time.Millisecond

// farHome is a host, with a session.
type farHome struct {
	*home
	link *sshlab.Host
	live *liveSession
}

// withHosts gives the home some hosts, each with so many running agents, for as long as measure takes.
func (h *home) withHosts(count, agents int, measure func(*screen, []farHome) ([]row, error)) ([]row, error) {
	if h.openssh == "" {
		return nil, errors.New("needs -openssh")
	}
	dir, err := os.MkdirTemp("/tmp", "lab-") // short enough for sockets
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	lab, err := sshlab.New(dir, h.openssh)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	var hosts []farHome
	var config string
	for i := range count {
		name := fmt.Sprint("host", i)
		far := farHome{home: h.newHome(name)}
		defer far.remove()
		if err := far.start(lab, name, agents); err != nil {
			return nil, err
		}
		hosts = append(hosts, far)
		config += fmt.Sprintf("[[host]]\nname = %q\nssh = %q\n", name, lab.SSH())
	}
	path := filepath.Join(h.dir, ".config", "fleettop", "config.toml")
	if err := atomicfile.WriteVolatile(path, []byte(config), atomicfile.Private); err != nil {
		return nil, err
	}
	s, err := h.open()
	if err != nil {
		return nil, err
	}
	defer s.close()
	if _, err := s.awaitText(fmt.Sprint(" ", count*agents, " running")); err != nil {
		return nil, err
	}
	return measure(s, hosts)
}

func (f *farHome) start(lab *sshlab.Lab, name string, agents int) (err error) {
	if err := cmp.Or(f.furnish(), os.Symlink(f.binary, filepath.Join(f.dir, "bin", "fleettop"))); err != nil {
		return err
	}
	if f.live, err = f.startSession(f.dir, agents); err != nil {
		return err
	}
	machine := sshlab.Machine{Name: name, Home: f.dir, Environ: f.command("true").Env, RoundTrip: roundTrip}
	if f.link, err = lab.Add(machine); err != nil {
		return err
	}
	return f.link.Trust()
}

func (b *bench) hosts(h *home) (rows []row, err error) {
	for _, part := range []struct {
		hosts, agents int
		measure       func(*screen, []farHome) ([]row, error)
	}{{1, 100, b.oneHost}, {b.manyHosts, 100, b.keysWithHosts}, {1, 0, b.idleHost}} {
		some, err := h.withHosts(part.hosts, part.agents, part.measure)
		if rows = append(rows, some...); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

func (b *bench) oneHost(s *screen, hosts []farHome) ([]row, error) {
	far := hosts[0]
	delays, err := b.timeLines(s, far.live)
	if err != nil {
		return nil, err
	}
	kills, err := far.timeKills(s)
	if err != nil {
		return nil, err
	}
	added := kills[1].time - kills[0].time
	return []row{
		within("A line written on a host 50 ms away to the screen, with 100 agents writing, p95",
			percentile(delays, 95), 200*time.Millisecond),
		{
			"From `y` to the answer of a kill: on the host itself; from 50 ms away",
			duration(kills[0].time) + "; " + duration(kills[1].time), "One round trip more", added < roundTrip*3/2,
		},
	}, nil
}

// timeKills kills agents in turn from a UI on the host and from one elsewhere.
func (f farHome) timeKills(elsewhere *screen) ([]cost, error) {
	if err := f.do("hooks", "install", "--yes"); err != nil {
		return nil, err
	}
	own, err := f.openLoaded()
	if err != nil {
		return nil, err
	}
	defer own.close()
	killed := 0
	kill := func(s *screen) trial {
		return func() (cost, error) {
			killed++
			if _, err := s.press("\x1b[H"+strings.Repeat("j", 1+killed)+"x", "y confirm"); err != nil {
				return cost{}, err
			}
			took, err := s.press("y", "by the hook")
			return cost{time: took}, err
		}
	}
	return medians(f.runs, kill(own), kill(elsewhere))
}

func (b *bench) keysWithHosts(s *screen, hosts []farHome) ([]row, error) {
	for _, far := range hosts {
		defer far.live.keepWriting()()
	}
	delays, err := b.timeJumps(s, agentName(99), agentName(20))
	what := fmt.Sprintf("A key to its frame, with %d hosts of 100 busy agents each, ", len(hosts))
	if err != nil {
		return nil, err
	}
	return []row{
		within(what+"median", percentile(delays, 50), 16*time.Millisecond),
		within("The same, p99", percentile(delays, 99), 16*time.Millisecond),
	}, nil
}

func (b *bench) idleHost(_ *screen, hosts []farHome) ([]row, error) {
	err := b.wait(time.Second)
	before := hosts[0].link.Bytes.Load()
	if err = cmp.Or(err, b.wait(b.idle)); err != nil {
		return nil, err
	}
	rate := float64(hosts[0].link.Bytes.Load()-before) / b.idle.Seconds()
	return []row{
		{"An idle host, in ssh's own bytes both ways", fmt.Sprintf("%.0f a second", rate), "100", rate < 100},
	}, nil
}
