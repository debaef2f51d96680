package control

import (
	"bytes"
	"errors"
	"os"
	"time"

	"fleettop/internal/atomicfile"
	"fleettop/internal/config"
)

// saveTime is how long an editor may leave a file empty or missing while it saves.
const saveTime = 300 * time.Millisecond

// LastGood returns the config as it last parsed.
func (s Store) LastGood() config.Config {
	good, _, _ := config.Read(s.Path(LastGoodFile))
	return good
}

// Config returns the config in force: the one in dir or, with the fault of that one, the last that parsed.
func (s Store) Config(dir string) (config.Config, error) {
	current, err := config.Load(dir)
	if err != nil {
		return s.LastGood(), err
	}
	return current, nil
}

// AdoptConfig keeps a copy of the config in dir if it parses, and arms the hook for its rules.
// The copy's time tells the hook's shell command that the config has been looked at.
func (s Store) AdoptConfig(dir string) error {
	path := config.Path(dir)
	kept := s.Path(LastGoodFile)
	current, text, fault := config.Read(path)
	if fault == nil && len(current.Rules) < len(s.LastGood().Rules) {
		time.Sleep(saveTime) // or a half-saved file would displace the rules, and a typo in the whole one disarm them
		_, text, fault = config.Read(path)
	}
	return s.Locked(func() error {
		old, err := os.ReadFile(kept)
		if fault != nil {
			text = old
		}
		if err != nil || !bytes.Equal(text, old) {
			err := s.writeFreeingSpace(func() error { return atomicfile.Write(kept, text, atomicfile.Private) })
			if err != nil {
				return err
			}
		}
		return errors.Join(s.stampConfig(path), s.updateFlags())
	})
}

// FollowConfig adopts the installation's config if it has changed, for the times when no fleettop is open.
func (s Store) FollowConfig() {
	if dir := s.Setup().ConfigDir; dir != "" && !s.configAdopted(config.Path(dir)) {
		s.Fault("adopt the config", s.AdoptConfig(dir))
	}
}

func (s Store) stampConfig(path string) error {
	if info, err := os.Stat(path); err == nil && !s.configAdopted(path) {
		return os.Chtimes(s.Path(LastGoodFile), info.ModTime(), info.ModTime())
	}
	return nil
}

// configAdopted reports whether the config at path is as AdoptConfig last saw it.
func (s Store) configAdopted(path string) bool {
	kept, err := os.Stat(s.Path(LastGoodFile))
	if err != nil {
		return false
	}
	current, err := os.Stat(path)
	if err != nil {
		return kept.Size() == 0
	}
	return current.ModTime().Equal(kept.ModTime())
}
