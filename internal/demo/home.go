package demo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/demo/standin"
	"fleettop/internal/offspring"
	"fleettop/internal/safetext"
)

const (
	homeVar = "FLEETTOP_DEMO"
	shop    = "shop" // the project that the demo starts in
)

// Home is the demo's temporary folder, which stands in for the user's home.
type Home string

// ClaudeDir is the simulated fleet's Claude folder.
func (h Home) ClaudeDir() string { return h.join(".claude") }

// Project is a project with packages to sweep.
func (h Home) Project() string { return h.join(shop) }

func (h Home) settings() string { return filepath.Join(h.ClaudeDir(), "settings.json") }

func (h Home) join(path string) string { return filepath.Join(string(h), path) }

// marker is in the environment of all that the demo starts, and of nothing else.
func (h Home) marker() offspring.Marker { return offspring.Marker(homeVar + "=" + string(h)) }

// Command is a fleettop that runs in the home, whatever the environment that it is started from.
func (h Home) Command() string { return h.join("fleettop") }

func (h Home) variables() []string {
	return []string{
		string(h.marker()), "HOME=" + string(h), "TMPDIR=" + h.join("tmp"),
		"PATH=" + h.join("bin") + ":" + os.Getenv("PATH"), standin.PaceVar + "=1500ms",
	}
}

// enter moves this process, and all that it starts from now on, into the home.
func (h Home) enter() error {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		begins := func(p string) bool { return strings.HasPrefix(name, p) }
		if slices.ContainsFunc([]string{"CLAUDE", "ANTHROPIC_", "XDG_", "GIT_"}, begins) {
			os.Unsetenv(name)
		}
	}
	for _, variable := range h.variables() {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.Chdir(h.Project())
}

func (h Home) writeCommand(binary string) error {
	script := "#!/bin/sh\ncd " + safetext.ShellWord(h.Project()) + ` && exec env -i TERM="$TERM" LANG="$LANG"`
	for _, word := range append(h.variables(), binary) {
		script += " " + safetext.ShellWord(word)
	}
	return os.WriteFile(h.Command(), []byte(script+` "$@"`+"\n"), 0o700)
}

func areas() []string {
	return strings.Fields("auth cart catalog checkout coupons email inventory invoices orders payments " +
		"pricing refunds reports returns reviews search shipping tax users wishlist")
}

// furnish writes the settings, the stand-in claude and the projects.
func (h Home) furnish(binary string) error {
	files := map[string]string{
		".claude/settings.json": "{}\n",
		".claude/agents/debugger.md": "---\nname: debugger\ndescription: Finds the cause of a failing test\ntools: " +
			"Read, Grep, Bash, Agent\n---\nFind the cause before any fix.\n",
		".gitconfig":    "[user]\nname = Demo\nemail = demo@example.invalid\n",
		"tmp/.keep":     "",
		"bin/.keep":     "",
		"api/README.md": "# api\n",
		"admin/.claude/settings.json": fmt.Sprintf(`{"env": {"CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS": "%d"}}`,
			workflowWidth),
		// Two items fail, so that a sweep's report has failures to show.
		shop + "/packages/coupons-web/" + standin.ErrorFile: "prompt is too long: 1204113 tokens > 1000000 maximum\n",
		shop + "/packages/search-core/" + standin.ErrorFile: "Output blocked by content filtering policy\n",
	}
	for i, area := range areas() {
		for j, layer := range []string{"api", "core", "web"} {
			uses := strings.Repeat("await legacyClient().send(request);\n", (i*5+j*3)%7)
			files[fmt.Sprintf("%s/packages/%s-%s/index.ts",
				shop, area, layer)] = "import { legacyClient } from \"@shop/legacy\";\n" + uses
		}
	}
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(h.join(path)), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(h.join(path), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return errors.Join(standin.Install(h.join("bin"), binary), h.writeCommand(binary))
}

// commit makes the project a git repository, which a sweep that edits needs. All else works without git.
func (h Home) commit() {
	cmd := exec.Command("/bin/sh", "-c", "git init -q && git add -A && git commit -q -m 'Add the shop'")
	cmd.Dir = h.Project()
	_ = cmd.Run()
}
