package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"

	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/testenv"
)

// codeBlock is a fenced block of a Markdown page.
type codeBlock struct{ heading, language, text string }

func codeBlocks(t *testing.T, page string) (blocks []codeBlock) {
	content, err := os.ReadFile(filepath.Join(testenv.Checkout(), page))
	testenv.Check(t, err)
	heading, inside := "", false
	for line := range strings.Lines(string(content)) {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && !inside:
			blocks = append(blocks, codeBlock{heading: heading, language: language})
		case inside && !fence:
			blocks[len(blocks)-1].text += line
		case strings.HasPrefix(line, "#"):
			heading = strings.Trim(line, "# \n")
		}
		inside = inside != fence
	}
	return blocks
}

// commands splits a block into commands. One goes on over the next line until the shell finds it whole.
func (b codeBlock) commands(t *testing.T) (commands []string) {
	command := ""
	for line := range strings.Lines(b.text) {
		command += line
		if whole := strings.TrimSpace(command); !strings.HasSuffix(whole, `\`) && parses(whole) {
			if whole != "" && !strings.HasPrefix(whole, "#") {
				commands = append(commands, whole)
			}
			command = ""
		}
	}
	if command != "" {
		t.Fatalf("this does not parse: %s", command)
	}
	return commands
}

func parses(script string) bool {
	complaint, err := exec.Command("bash", "-n", "-c", script).CombinedOutput()
	return err == nil && len(complaint) == 0
}

func commandsUnder(t *testing.T, page, heading string) (commands []string) {
	for _, block := range codeBlocks(t, page) {
		if block.heading == heading && block.language == "sh" {
			commands = append(commands, block.commands(t)...)
		}
	}
	if len(commands) == 0 {
		t.Fatalf("%s has no commands under %q", page, heading)
	}
	return commands
}

// runElsewhere matches the commands that build, install or test fleettop itself. The install and
// benchmark tests run those with scratch folders for arguments, and .ci/run does the work of the rest.
var runElsewhere = regexp.MustCompile(`^(go (test|install|generate|run \./internal/dev/bench)|\.ci/run|\. ` +
	`\.ci/tools|git clone|cd fleettop|goreleaser|sudo dpkg|(mkdir|cat|chmod|mv) .*\.local/bin)\b`)

func TestEveryCommandInTheDocs(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(testenv.Checkout()), "docs/*.md")
	testenv.Check(t, err)
	for _, page := range append(pages, "README.md") {
		blocks := codeBlocks(t, page)
		for _, block := range blocks {
			if block.language != "sh" {
				continue
			}
			if commands := slices.DeleteFunc(block.commands(t), runElsewhere.MatchString); len(commands) > 0 {
				t.Run(filepath.Base(page)+"/"+block.heading, func(t *testing.T) {
					t.Parallel()
					e := docsMachine(t, blocks, block.text)
					for _, command := range commands {
						runAsUser(t, e, command)
					}
				})
			}
		}
	}
}

// docsMachine is a demo fleet with all that a block of commands takes for granted.
func docsMachine(t *testing.T, page []codeBlock, block string) *testenv.Env {
	jq := ""
	if strings.Contains(block, "jq ") {
		jq = testenv.Need(t, "FLEETTOP_TEST_JQ", "jq")
	}
	e, _ := testenv.NewDemo(t)
	if jq != "" {
		e.Link("jq", jq)
	}
	e.Write(filepath.Join(e.Bin, "go"), "#!/bin/sh\n[ \"$1 $2\" = 'run .' ] && shift 2 && exec fleettop \"$@\"\n")
	e.Write(filepath.Join(e.Bin, "ssh"), "#!/bin/sh\n[ \"$1\" = -t ] && shift 2 && exec \"$@\"\n")
	e.Write(filepath.Join(e.Bin, "npm"), "#!/bin/sh\n")

	e.MustRun("sh", "-c", `rm packages/*/`+standin.ErrorFile+` && cp -R "$0/examples" .`, testenv.Checkout())
	e.Write("items.txt", "packages/cart-api\npackages/tax-web\n")
	for _, name := range []string{"Cart", "Price"} {
		e.Write("src/components/"+name+".jsx", "export class "+name+" {}\n")
	}
	for _, b := range page {
		name := regexp.MustCompile(`^# (\S+\.toml)\n`).FindStringSubmatch(b.text)
		if b.language == "toml" && name != nil {
			e.Write(strings.Replace(name[1], "~", e.Home, 1), b.text)
		}
	}
	e.MustRun("git", "checkout", "-q", "-b", "work")
	e.Commit()

	listing := e.List()
	agent := listing.Agent("Stripe deep dive")
	e.Setenv("ID", agent.ID)
	e.Setenv("AGENT", agent.ID)
	e.Setenv("SESSION", agent.SessionID)
	e.Setenv("RUN", listing.Agent("plan: auth").RunID)
	if strings.Contains(block, "$SWEEP") {
		e.Setenv("SWEEP", testenv.JSON[struct{ ID string }](e,
			"sweep", "run", "--items-from", "items.txt", "--preset", "edit", "--prompt", "Tidy {item}", "--yes",
			"--json").ID)
	}
	return e
}

// runAsUser runs a command on a terminal: it answers yes, quits the UI, and interrupts what follows events.
func runAsUser(t *testing.T, e *testenv.Env, command string) {
	term := e.Terminal(200, 100, "bash", "-o", "pipefail", "-uc", command)
	follows := strings.Contains(command, "fleettop events")
	answered, quit := 0, false
	testenv.WaitFor(t, command, func() bool {
		inUI := false
		term.Inspect(func(emulator *vt.Emulator) { inUI = emulator.IsAltScreen() })
		switch {
		case strings.Count(term.Stdout(), "[y/") > answered:
			answered++
			term.Press("y", "enter")
		case inUI && !quit && strings.Contains(term.Screen(), "Audit payment providers"):
			quit = true
			term.Press("q")
		case follows && !quit && term.Stdout() != "":
			quit = true
			term.Press("ctrl+c")
		}
		return term.Exited()
	})
	// An interrupt ends the shell and the rest of a pipeline too.
	result := term.Wait()
	interrupted := follows && quit && !strings.Contains(result.Stdout, "fleettop:")
	if result.Code != 0 && !interrupted {
		t.Fatalf("%s: exit status %d", command, result.Code)
	}
}
