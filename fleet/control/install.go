package control

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/detach"
	"fleettop/internal/safetext"
	"fleettop/internal/settingsfile"
	"fleettop/internal/xdg"
	"fleettop/sessionfs"
)

// commandPrefix begins each of fleettop's hook commands, whichever state folder they name.
const commandPrefix = "fleettop="

// Installer adds the hook and the plugin to Claude folders, and takes them out.
type Installer struct {
	Store
	dirs xdg.Dirs
}

// NewInstaller returns the installer for these folders of fleettop's.
func NewInstaller(dirs xdg.Dirs) Installer { return Installer{Open(dirs.State), dirs} }

// Installation is what a Claude folder has of fleettop's.
type Installation struct {
	Consented bool // its settings hold hooks of fleettop's, perhaps out of date
	Hook      bool // they are the right ones, and the binary that they run exists
	Plugin    bool
}

// backup is what uninstalling needs to give back the very bytes that were there.
type backup struct {
	Original  []byte `json:"original"`  // nil if there was no file
	Installed string `json:"installed"` // the digest of what was written
}

// SettingsPath is the file that holds a Claude folder's hooks.
func SettingsPath(root string) string { return filepath.Join(root, "settings.json") }

func isOurs(command string) bool { return strings.HasPrefix(command, commandPrefix) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// Hooks returns what is added to the settings. The shell starts the binary only when there is
// something to do, and no failure of it can block a session.
func (i Installer) Hooks() []settingsfile.Hook {
	configFile := safetext.ShellWord(config.Path(i.dirs.Config))
	command := func(alsoIf string) string {
		run := fmt.Sprintf(`"$fleettop/control/%s" %s "$fleettop" 2>/dev/null || true`, binaryFile, HookCommand)
		if alsoIf != "" {
			run = fmt.Sprintf(`[ -e "$fleettop/control/%s" ] || [ %s ] && %s`, armedFlag, alsoIf, run)
		}
		return commandPrefix + safetext.ShellWord(i.dirs.State) + "; " + run
	}
	onTool := command(fmt.Sprintf(`%s -nt "$fleettop/control/%s"`, configFile, lastGoodFile))
	const quick = 20 // seconds
	return []settingsfile.Hook{
		{Event: PreToolUse, Command: onTool, Timeout: int(holdTimeout.Seconds())},
		{Event: PostToolBatch, Command: onTool, Timeout: quick},
		{Event: PostToolUse, Matcher: "Agent|Task", Command: onTool, Timeout: quick},
		{Event: SubagentStart, Command: onTool, Timeout: quick},
		{Event: UserPromptSubmit, Command: command("-e " + configFile), Timeout: quick},
		{Event: PermissionRequest, Command: command(""), Timeout: quick},
	}
}

// Status says what is installed in a Claude folder. It fails if the settings cannot be edited.
func (i Installer) Status(root string) (Installation, error) {
	status, err := i.settingsStatus(SettingsPath(root))
	status.Hook = status.Hook && i.has(binaryFile)
	status.Plugin = i.pluginInstalled(root)
	return status, err
}

func (i Installer) settingsStatus(path string) (Installation, error) {
	settings, err := settingsfile.Open(path)
	if err != nil {
		return Installation{}, err
	}
	if found, complete := i.ourHooks(settings); found {
		return Installation{Consented: true, Hook: complete}, nil
	}
	return Installation{}, i.addHooks(settings)
}

func (i Installer) ourHooks(settings *settingsfile.File) (found, complete bool) {
	have := slices.DeleteFunc(settings.Hooks(), func(hook settingsfile.Hook) bool { return !isOurs(hook.Command) })
	want := i.Hooks()
	lacks := func(hook settingsfile.Hook) bool { return !slices.Contains(have, hook) }
	return len(have) > 0, len(have) == len(want) && !slices.ContainsFunc(want, lacks)
}

func (i Installer) addHooks(settings *settingsfile.File) error {
	for _, hook := range i.Hooks() {
		if err := settings.AddHook(hook); err != nil {
			return err
		}
	}
	return nil
}

// Install adds the hook and the plugin to a Claude folder, or brings them up to date.
func (i Installer) Install(root string) error {
	if err := sessionfs.CheckRoot(root); err != nil {
		return err
	}
	if _, err := i.Status(root); err != nil {
		return err
	}
	if err := i.prepare(root); err != nil {
		return err
	}
	return i.locked(func() error {
		if err := i.installHooks(root); err != nil {
			return err
		}
		_ = i.installPlugin(root) // the hook works without it, and Status tells
		return nil
	})
}

// Repair brings the state folder up to date for the Claude folders that have the hook, as after
// an upgrade. It writes nothing in those folders.
func (i Installer) Repair(roots []string) error {
	for _, root := range roots {
		if status, _ := i.settingsStatus(SettingsPath(root)); !status.Hook {
			continue
		}
		if err := i.prepare(root); err != nil {
			return err
		}
	}
	return nil
}

// prepare gives the hook of a Claude folder all that it needs in the state folder.
func (i Installer) prepare(root string) error {
	if err := i.AdoptConfig(i.dirs.Config); err != nil {
		return err
	}
	return i.locked(func() error {
		return i.unwritable(errors.Join(detach.Keep(i.path(binaryFile)), i.noteRoot(root, true)))
	})
}

func (i Installer) backupPath(root string) string { return i.path(backupsDir, digest([]byte(root))) }

// withoutHooks returns the settings as they would be had fleettop never been installed, and takes its hooks out of them.
func (i Installer) withoutHooks(root string, settings *settingsfile.File) []byte {
	if found, _ := i.ourHooks(settings); !found {
		return settings.Original
	}
	settings.RemoveHooks(isOurs)
	if saved, err := readRecord[backup](i.backupPath(root)); err == nil && saved.Installed == digest(settings.Original) {
		return saved.Original
	}
	return settings.Bytes()
}

func (i Installer) installHooks(root string) error {
	settings, err := settingsfile.Open(SettingsPath(root))
	if err != nil {
		return err
	}
	if _, complete := i.ourHooks(settings); complete {
		return nil
	}
	original := i.withoutHooks(root, settings)
	if err := i.addHooks(settings); err != nil {
		return err
	}
	if err := keepRecord(i.backupPath(root), backup{original, digest(settings.Bytes())}); err != nil {
		return i.unwritable(err)
	}
	return settings.Save()
}

// Uninstall takes the hook and the plugin out of a Claude folder. With the last folder, it also
// lets go of whatever is paused or frozen.
func (i Installer) Uninstall(root string) error {
	err := i.locked(func() error {
		settings, err := settingsfile.Open(SettingsPath(root))
		if err != nil {
			return err
		}
		if original := i.withoutHooks(root, settings); !bytes.Equal(original, settings.Original) {
			if err := settingsfile.Write(SettingsPath(root), original); err != nil {
				return err
			}
		}
		return errors.Join(removePlugin(root), remove(i.backupPath(root)), i.noteRoot(root, false))
	})
	if err != nil || len(i.Setup().Roots) > 0 {
		return err
	}
	return errors.Join(remove(i.path(binaryFile)), i.Lift(func(mark Mark, _ Order) bool { return mark.Kind != fleet.MarkKill }))
}

func (i Installer) noteRoot(root string, installed bool) error {
	old := i.Setup()
	if installed && slices.Contains(old.Roots, root) && old.ConfigDir == i.dirs.Config && old.CacheDir == i.dirs.Cache {
		return nil
	}
	roots := slices.DeleteFunc(old.Roots, func(other string) bool { return other == root })
	if installed {
		roots = append(roots, root)
	}
	if len(roots) == 0 {
		return remove(i.path(setupFile))
	}
	return keepRecord(i.path(setupFile), Setup{i.dirs.Config, i.dirs.Cache, roots})
}
