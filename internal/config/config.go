// Package config reads fleettop's optional config.toml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"fleettop/internal/textfile"
)

const formatVersion = 1

// Config is the content of config.toml.
type Config struct {
	Version int              `toml:"version"` // of the format; 1 if left out
	Rules   []Rule           `toml:"rule"`
	Hosts   []Host           `toml:"host"`
	Notify  Notify           `toml:"notify"`
	Prices  map[string]Price `toml:"prices"` // by model name
	Theme   Theme            `toml:"theme"`
	Keys    Keys             `toml:"keys"`
}

// Price overrides what a model costs, in US dollars per million tokens. A rate that is left out
// keeps its built-in value or, for a new model, is derived from Input.
type Price struct {
	Input        *float64 `toml:"input"`
	Output       *float64 `toml:"output"`
	CacheRead    *float64 `toml:"cache_read"`
	CacheWrite   *float64 `toml:"cache_write"`
	CacheWrite1h *float64 `toml:"cache_write_1h"`
	Fast         *float64 `toml:"fast"` // the multiplier in fast mode
}

// Theme chooses how the UI looks.
type Theme struct {
	Name   string            `toml:"name"`
	ASCII  bool              `toml:"ascii"`
	Colors map[string]string `toml:"colors"` // by role
}

// Notify says how to tell the user that a rule fired or that an agent needs them.
type Notify struct {
	Terminal *bool  `toml:"terminal"` // true if left out
	Command  string `toml:"command"`  // run by sh, with the text in $FLEETTOP_MESSAGE
}

// Path is where the config is in dir.
func Path(dir string) string { return filepath.Join(dir, "config.toml") }

// Load reads config.toml in dir. A missing file is an empty config.
func Load(dir string) (Config, error) {
	config, _, err := Read(Path(dir))
	return config, err
}

// Read is Load for any file. It also returns the file's text.
func Read(path string) (Config, []byte, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil, nil
	} else if err != nil {
		return Config{}, nil, err
	}
	config, err := parse(text)
	if err != nil {
		return Config{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, text, nil
}

// Prices returns the prices of the config in dir, and an error only if the fault may lie in those.
func Prices(dir string) (map[string]Price, error) {
	config, err := loadTables(dir, "pric")
	return config.Prices, err
}

// loadTables is Load or, if the config has a fault, its tables whose names begin in some way.
func loadTables(dir, name string) (Config, error) {
	whole, fault := Load(dir)
	if fault == nil {
		return whole, nil
	}
	text, err := textfile.Read(Path(dir))
	if err != nil {
		return Config{}, err
	}
	if part, err := parse(slices.Concat(tablesNamed(text, name)...)); err == nil {
		return part, nil
	}
	return Config{}, fault
}

// tablesNamed cuts out the tables, and the lines outside any, whose names begin in some way.
func tablesNamed(text []byte, name string) [][]byte {
	tables := [][]byte{nil}
	inTable := false
	for line := range bytes.Lines(text) {
		start := bytes.TrimSpace(line)
		if bytes.HasPrefix(start, []byte("[")) {
			inTable = bytes.HasPrefix(bytes.ToLower(bytes.TrimLeft(start, "[ ")), []byte(name))
			tables = append(tables, nil)
		}
		if last := len(tables) - 1; inTable || bytes.HasPrefix(start, []byte(name)) {
			tables[last] = append(tables[last], line...)
		}
	}
	return tables
}

func parse(text []byte) (Config, error) {
	var config Config
	meta, err := toml.Decode(string(text), &config)
	if err != nil {
		return Config{}, err
	}
	if config.Version < 0 || config.Version > formatVersion {
		return Config{}, fmt.Errorf("it has version %d and this fleettop reads version %d; upgrade fleettop",
			config.Version, formatVersion)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return Config{}, fmt.Errorf("unknown key %q; %s", unknown[0].String(), knownKeys(unknown[0]))
	}
	for i, rule := range config.Rules {
		if err := rule.check(); err != nil {
			return Config{}, fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	for i, host := range config.Hosts {
		if err := host.Check(); err != nil {
			return Config{}, fmt.Errorf("host %d: %w", i+1, err)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(config.Prices)) {
		price := config.Prices[model]
		for _, rate := range []*float64{
			price.Input, price.Output, price.CacheRead, price.CacheWrite, price.CacheWrite1h, price.Fast,
		} {
			if rate != nil && (*rate < 0 || !finite(*rate)) {
				return Config{}, fmt.Errorf("prices.%s: %v is not a price; give dollars per million tokens, 0 or more",
					model, *rate)
			}
		}
	}
	return config, nil
}

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

// knownKeys names the keys that could stand where an unknown one does.
func knownKeys(key toml.Key) string {
	switch key[0] {
	case "rule":
		return "a [[rule]] takes name, then, window and one of " + limitNames
	case "host":
		return "a [[host]] takes name, claude_dir, dir, read_only and ssh"
	case "notify":
		return "[notify] takes terminal and command"
	case "prices":
		return "[prices.MODEL] takes input, output, cache_read, cache_write, cache_write_1h and fast"
	case "theme":
		return "[theme] takes name, ascii and colors"
	}
	return "the file takes version, [[rule]], [[host]], [notify], [prices.MODEL], [theme] and [keys]"
}
