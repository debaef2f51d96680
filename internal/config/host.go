package config

import (
	"fmt"
	"strings"
	"unicode"

	"fleettop/fleet"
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
func Hosts(dir string) ([]Host, error) {
	config, err := loadTables(dir, "host")
	return config.Hosts, err
}
