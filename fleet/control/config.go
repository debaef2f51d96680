package control

import (
	"bytes"
	"errors"
	"os"
	"time"

	"fleettop/internal/atomicfile"
	"fleettop/internal/config"
	"fleettop/internal/descriptors"
	"fleettop/internal/platform"
)

const (
	// saveTime is how long an editor may leave a file empty or missing while it saves.
	saveTime = 300 * time.Millisecond
	// clockStep is how far a file's time can be behind the clock.
	clockStep = 20 * time.Millisecond
)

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
	edited := editTime(path)
	current, text, fault := config.Read(path)
	if wait := time.Until(edited.Truncate(time.Second).Add(time.Second + clockStep)); platform.Mac &&
		len(current.Rules) == 0 && wait > 0 && wait < 2*time.Second {
		time.Sleep(wait) // its shell compares whole seconds, and would miss a first rule that is added in this one
		edited = editTime(path)
		current, text, fault = config.Read(path)
	}
	if fault == nil && len(current.Rules) < len(s.LastGood().Rules) {
		time.Sleep(saveTime) // or a half-saved file would displace the rules, and a typo in the whole one disarm them
		edited = editTime(path)
		_, text, fault = config.Read(path)
	}
	return s.Locked(func() error {
		old, err := descriptors.ReadFile(kept)
		if descriptors.Exhausted(errors.Join(err, fault)) {
			return errors.Join(err, fault)
		}
		if fault != nil {
			text = old
		}
		if err != nil || !bytes.Equal(text, old) {
			err := s.writeFreeingSpace(func() error { return atomicfile.Write(kept, text, atomicfile.Private) })
			if err != nil {
				return err
			}
		}
		return errors.Join(s.stampConfig(edited), s.updateFlags())
	})
}

// FollowConfig adopts the installation's config if it has changed, for the times when no fleettop is open.
func (s Store) FollowConfig() {
	if dir := s.Setup().ConfigDir; dir != "" && !s.configAdopted(config.Path(dir)) {
		s.Fault("adopt the config", s.AdoptConfig(dir))
	}
}

// editTime is when a file was last changed, or zero if there is none.
func editTime(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (s Store) stampConfig(edited time.Time) error {
	kept := s.Path(LastGoodFile)
	if edited.IsZero() || edited.Equal(editTime(kept)) {
		return nil
	}
	return os.Chtimes(kept, edited, edited)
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
