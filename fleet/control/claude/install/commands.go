package install

import (
	"fmt"
	"strings"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/hook"
	"fleettop/internal/config"
	"fleettop/internal/safetext"
	"fleettop/internal/settingsfile"
)

const (
	// commandPrefix begins each of fleettop's hook commands, and is followed by the state folder.
	commandPrefix = "fleettop_state="
	// olderPrefix began those of revision 1, which rewrites whatever it takes for its own. That is why
	// the commands, the plugin's folder and the binary's copy all have names that it does not know.
	olderPrefix = "fleettop="
)

func isOurs(command string) bool {
	return strings.HasPrefix(command, commandPrefix) || strings.HasPrefix(command, olderPrefix)
}

// Hooks returns what is added to the settings. On tool calls the shell starts the binary only when
// there is something for it to do, and no failure of it can block a session.
func (i Installer) Hooks() []settingsfile.Hook {
	const store = `"$fleettop_state/control"`
	command := func(condition string) string {
		return fmt.Sprintf(`%s%s; %s%s/%s %s "$fleettop_state" 2>/dev/null || true`,
			commandPrefix, safetext.ShellWord(i.dirs.State), condition, store, control.BinaryFile, control.HookCommand)
	}
	// Where the plugin is the gate, only marks concern the hook.
	marked := fmt.Sprintf(`{ set -- %s/%s/*; [ -e "$1" ]; }`, store, control.MarksDir)
	armed := fmt.Sprintf(`[ -e %s/%s ] && { [ ! -f %[1]s/%[3]s/"$CLAUDE_PID" ] || %[4]s; }`,
		store, control.ArmedFlag, control.GatesDir, marked)
	configIsNew := fmt.Sprintf(`[ %s -nt %s/%s ]`,
		safetext.ShellWord(config.Path(i.dirs.Config)), store, control.LastGoodFile)
	always := command("")
	ifNeeded := command(armed + " || " + configIsNew + " && ")

	const quick = 20 // seconds
	holding := int(hook.HoldTimeout.Seconds())
	return []settingsfile.Hook{
		{Event: hook.PreToolUse, Command: ifNeeded, Timeout: holding},
		{Event: hook.PostToolBatch, Command: ifNeeded, Timeout: holding},
		{Event: hook.PostToolUse, Matcher: "Agent|Task", Command: ifNeeded, Timeout: quick},
		{Event: hook.SubagentStart, Command: ifNeeded, Timeout: holding},
		{Event: hook.UserPromptSubmit, Command: always, Timeout: holding},
		{Event: hook.Stop, Command: ifNeeded, Timeout: holding},
		{Event: hook.SubagentStop, Command: ifNeeded, Timeout: holding},
		{Event: hook.TeammateIdle, Command: ifNeeded, Timeout: holding},
		{Event: hook.PreCompact, Command: ifNeeded, Timeout: quick},
		{Event: hook.PermissionRequest, Command: always, Timeout: holding},
		{Event: hook.SessionEnd, Matcher: "clear", Command: always, Timeout: quick},
		{Event: hook.SessionStart, Matcher: "clear", Command: always, Timeout: quick},
	}
}

// stateDirOf reads the state folder back from one of the commands.
func stateDirOf(command string) string {
	_, word, _ := strings.Cut(command, "=")
	if !strings.HasPrefix(word, "'") {
		dir, _, _ := strings.Cut(word, ";")
		return dir
	}
	const quote, standIn = `'\''`, "\x00"
	dir, _, _ := strings.Cut(strings.ReplaceAll(word[1:], quote, standIn), "'")
	return strings.ReplaceAll(dir, standIn, "'")
}
