package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"fleettop/fleet/control"
	"fleettop/internal/record"
	"fleettop/internal/settingsfile"
)

// backup is what uninstalling needs to give back the very bytes that were there.
type backup struct {
	Original  []byte `json:"original"`  // nil if there was no file
	Installed string `json:"installed"` // the digest of what was written
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func (i Installer) backupPath(root string) string { return i.Path("backups", digest([]byte(root))) }

func ourHooks(settings *settingsfile.File) []settingsfile.Hook {
	return slices.DeleteFunc(settings.Hooks(), func(hook settingsfile.Hook) bool { return !isOurs(hook.Command) })
}

func (i Installer) hasEveryHook(have []settingsfile.Hook) bool {
	return !slices.ContainsFunc(i.Hooks(), func(hook settingsfile.Hook) bool { return !slices.Contains(have, hook) })
}

// readHooks reports whether a settings file has any of fleettop's hooks, and all. It fails if they could not be added.
func (i Installer) readHooks(path string) (found, complete bool, err error) {
	settings, err := settingsfile.Open(path)
	if err != nil {
		return false, false, err
	}
	if have := ourHooks(settings); len(have) > 0 {
		return true, i.hasEveryHook(have), nil
	}
	return false, false, i.addHooks(settings)
}

func (i Installer) addHooks(settings *settingsfile.File) error {
	for _, hook := range i.Hooks() {
		if err := settings.AddHook(hook); err != nil {
			return err
		}
	}
	return nil
}

// withoutHooks returns the settings as they would be had fleettop never been installed, and takes its hooks out of
// them.
func (i Installer) withoutHooks(root string, settings *settingsfile.File) []byte {
	if len(ourHooks(settings)) == 0 {
		return settings.Original
	}
	settings.RemoveHooks(isOurs)
	saved, err := record.Read[backup](i.backupPath(root))
	// An older fleettop takes these hooks for the user's own, and backs them up too.
	if err == nil && saved.Installed == digest(settings.Original) &&
		!bytes.Contains(saved.Original, []byte(commandPrefix)) {
		return saved.Original
	}
	return settings.Bytes()
}

func (i Installer) installHooks(root string) error {
	settings, err := settingsfile.Open(SettingsPath(root))
	if err != nil {
		return err
	}
	if have := ourHooks(settings); len(have) == len(i.Hooks()) && i.hasEveryHook(have) {
		return nil
	}
	original := i.withoutHooks(root, settings)
	if err := i.addHooks(settings); err != nil {
		return err
	}
	if err := record.Keep(i.backupPath(root), backup{original, digest(settings.Bytes())}); err != nil {
		return control.Unwritable(err)
	}
	return settings.Save()
}

func (i Installer) uninstallHooks(root string) error {
	settings, err := settingsfile.Open(SettingsPath(root))
	if err != nil {
		return err
	}
	if original := i.withoutHooks(root, settings); !bytes.Equal(original, settings.Original) {
		if err := settingsfile.Write(SettingsPath(root), original); err != nil {
			return err
		}
	}
	return record.Remove(i.backupPath(root))
}

// HookReader tells again and again which Claude folders have the hook, reading only the settings that changed.
type HookReader struct {
	installer Installer
	settings  map[string]*record.Cached[bool]
}

// HookReader returns a reader that has read nothing.
func (i Installer) HookReader() *HookReader { return &HookReader{i, map[string]*record.Cached[bool]{}} }

// Hooked returns those of the Claude folders whose sessions run the hook.
func (r *HookReader) Hooked(roots []string) []string {
	if !r.installer.Has(control.BinaryFile) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
		if r.settings[root] == nil {
			r.settings[root] = &record.Cached[bool]{}
		}
		hooked, _ := r.settings[root].Get(SettingsPath(root), func(string) (bool, error) {
			status, err := r.installer.Status(root)
			return status.Hook, err
		})
		return !hooked
	})
}
