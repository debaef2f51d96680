package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"fleettop/fleet"
	"fleettop/internal/textfile"
)

// Host is another machine to show.
type Host struct {
	Name      string `toml:"name"`       // its destination for ssh
	ClaudeDir string `toml:"claude_dir"` // there; empty for the usual one
	Dir       string `toml:"dir"`        // there, in which sweeps run; empty for the home
	ReadOnly  bool   `toml:"read_only"`
	SSH       string `toml:"ssh"` // a program that takes ssh's arguments, to run in its place
}

// Check says what is wrong with the host's name.
func (h Host) Check() error {
	isOdd := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) || r == ',' }
	switch {
	case h.Name == "" || strings.HasPrefix(h.Name, "-") || strings.ContainsFunc(h.Name, isOdd):
		return fmt.Errorf("%q is no host's name; give one as you would to ssh, such as devbox or me@devbox", h.Name)
	case h.Name == fleet.ThisMachine:
		return fmt.Errorf("%q stands for this machine; give the host another name in ~/.ssh/config", h.Name)
	}
	return nil
}

// Hosts returns the hosts of the config in dir, and an error only if the fault may lie in those.
// A host whose own entry is at fault is read-only, since that may be what the entry was meant to say.
func Hosts(dir string) ([]Host, error) {
	config, fault := loadTables(dir, "host")
	if fault != nil {
		config.Hosts = hostsOneByOne(dir)
	}
	var hosts []Host
	for _, host := range config.Hosts {
		if at := slices.IndexFunc(hosts, func(other Host) bool { return other.Name == host.Name }); at >= 0 {
			hosts[at].ReadOnly = true
			fault = cmp.Or(fault, fmt.Errorf("%s: the host %q is listed twice", Path(dir), host.Name))
		} else {
			hosts = append(hosts, host)
		}
	}
	return hosts, fault
}

func hostsOneByOne(dir string) (hosts []Host) {
	nameLine := regexp.MustCompile(`(?im)^\s*name\s*=\s*["']?([^"'\s]+)`)
	text, _ := textfile.Read(Path(dir)) // the caller has its fault
	for _, table := range tablesNamed(text, "host") {
		if part, err := parse(table); err == nil {
			hosts = append(hosts, part.Hosts...)
		} else if match := nameLine.FindSubmatch(table); match != nil {
			if host := (Host{Name: string(match[1]), ReadOnly: true}); host.Check() == nil {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}
