package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// installScript starts an agent for each "start NAME" that the user types. Agents never end by themselves.
func installScript(r scriptedapi.Request) scriptedapi.Reply {
	_, name, asked := strings.Cut(r.Latest, "start loop-")
	switch {
	case r.Offers("StructuredOutput"):
		return scriptedapi.Use(scriptedapi.Tool("StructuredOutput", struct {
			Count   int    `json:"count"`
			Details string `json:"details"`
		}{21, "found"}))
	case r.AgentID != "":
		return scriptedapi.Use(scriptedapi.Bash("true")).After(200 * time.Millisecond)
	case asked:
		return scriptedapi.Use(scriptedapi.Spawn("loop-"+name[:1], "loop"))
	}
	return scriptedapi.Say("Noted.")
}

// installation is a machine with Go and Claude Code, without fleettop, and with a git server that has its source.
type installation struct {
	*testenv.Claude
	t      *testing.T
	origin string
}

func newInstallation(t *testing.T) installation {
	claude := testenv.NewClaude(t, testenv.Current, installScript)
	in := installation{claude, t, filepath.Join(claude.Root, "origin")}
	testenv.Check(t, os.Remove(filepath.Join(in.Bin, "fleettop")))
	shareGo(t, in.Env)
	copyCheckout(t, in.Env, in.origin)
	in.shell(in.origin, "git init -q -b main && git add -A && git commit -q -m Source && git tag v1.2.3")
	return in
}

// shareGo gives an Env the Go toolchain with its caches, and no network.
func shareGo(t *testing.T, e *testenv.Env) {
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	testenv.Check(t, err)
	paths := strings.Split(string(out), "\n")
	e.Link("go", filepath.Join(paths[0], "bin", "go"))
	e.Setenv("GOCACHE", paths[1])
	e.Setenv("GOMODCACHE", paths[2])
	e.Setenv("GOPROXY", "off")
}

func copyCheckout(t *testing.T, e *testenv.Env, to string) {
	testenv.Check(t, os.MkdirAll(to, 0o755))
	e.MustRun("sh", "-c", `tar -C "$1" -cf - --exclude=./.git --exclude=./dist --exclude=./build . | tar -C "$2" -xf -`,
		"sh", testenv.Checkout(), to)
}

func (in installation) shell(dir, script string) string {
	in.t.Helper()
	cmd := in.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		in.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// inClone runs a script in a new clone, and deletes the clone.
func (in installation) inClone(script string) {
	in.t.Helper()
	in.shell(in.Root, "git clone -q file://"+in.origin+" fleettop; (cd fleettop; "+script+"); rm -rf fleettop")
}

func (in installation) wantVersion(version string) {
	in.t.Helper()
	if got := in.MustRun("fleettop", "--version"); !strings.HasSuffix(got, " "+version+"\n") {
		in.t.Errorf("--version prints %q, want %s", got, version)
	}
}

// startAgent has the session start an agent, and waits until fleettop shows it.
func (in installation) startAgent(session *testenv.Terminal, name string) testenv.ListedAgent {
	in.t.Helper()
	session.Submit("start " + name)
	return in.WaitStatus(name, fleet.Running)
}

// kill kills an agent, and checks with a witness's requests that it asks no more.
func (in installation) kill(agent, witness testenv.ListedAgent) {
	in.t.Helper()
	in.MustRun("fleettop", "kill", "--yes", agent.ID)
	in.WaitStatus(agent.Description, fleet.Killed)
	stopped := time.Now()
	testenv.WaitFor(in.t, "the other agent to go on", func() bool {
		return len(in.API.Turns().Agent(witness.ID).Since(stopped)) >= 5
	})
	if late := in.API.Turns().Agent(agent.ID).Since(stopped); len(late) > 0 {
		in.t.Errorf("%s made %d requests after it was shown as killed", agent.Description, len(late))
	}
}

// watchKillAndSweep returns the session, in which the witness is still running.
func (in installation) watchKillAndSweep() (session *testenv.Terminal, witness testenv.ListedAgent) {
	in.t.Helper()
	session = in.Interactive()
	witness, target := in.startAgent(session, "loop-w"), in.startAgent(session, "loop-a")
	screen := in.Terminal(120, 30, "fleettop")
	screen.WaitText("loop-a")
	screen.Press("q")
	screen.Wait()
	in.kill(target, witness)

	in.Write("packages/a/index.js", "")
	in.Write("packages/b/index.js", "")
	outcome := testenv.JSON[struct{ Succeeded, Count int }](in.Env,
		"sweep", "run", "--glob", "packages/*", "--prompt", "Count in {item}", "--count", "--yes", "--json")
	if outcome.Succeeded != 2 || outcome.Count != 42 || !strings.Contains(in.Read("REPORT.md"), "42") {
		in.t.Errorf("the sweep gave %+v, want 2 items that add up to 42", outcome)
	}
	return session, witness
}

func TestInstallWithGoThenUpgradeAndRemove(t *testing.T) {
	in := newInstallation(t)
	in.Setenv("GOBIN", in.Bin)
	in.inClone("go install .")
	in.wantVersion("v1.2.3")
	session, witness := in.watchKillAndSweep()

	in.shell(in.origin, "git commit -q --allow-empty -m Upgrade && git tag v1.3.0")
	in.inClone("go install .")
	in.wantVersion("v1.3.0")
	settings := in.Read(in.Settings)
	in.kill(in.startAgent(session, "loop-b"), witness)
	if in.Read(in.Settings) != settings {
		t.Error("the upgrade changed settings.json")
	}
	hooks, _ := filepath.Glob(filepath.Join(in.StateDir, "*", "bin", "fleettop"))
	if len(hooks) != 1 || !bytes.Equal([]byte(in.Read(hooks[0])), []byte(in.Read(filepath.Join(in.Bin, "fleettop")))) {
		t.Errorf("the hook's copy %v is not the new binary", hooks)
	}

	for _, command := range commandsUnder(t, "docs/install.md", "Remove everything") {
		if !strings.HasPrefix(command, "sudo ") {
			in.shell(in.Project, command)
		}
	}
	if got := in.Read(in.Settings); got != testenv.AllowBash {
		t.Errorf("settings.json is left as %s", got)
	}
	// Claude Code's transcripts of the test mention fleettop, but no file of fleettop's may remain.
	if left := in.shell(in.Root, "find home bin -name '*fleettop*'"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	removed := time.Now()
	testenv.WaitFor(t, "the session to go on without fleettop", func() bool {
		return len(in.API.Turns().Agent(witness.ID).Since(removed)) >= 5
	})
}

func TestInstallFromPackages(t *testing.T) {
	testenv.NeedLinux(t, "dpkg")
	goreleaser := testenv.Need(t, "FLEETTOP_TEST_GORELEASER", "goreleaser")
	in := newInstallation(t)
	in.Link("goreleaser", goreleaser)
	in.inClone("goreleaser release --clean --parallelism 1; mv dist ..")
	testenv.Check(t, os.RemoveAll(in.origin))

	dist := filepath.Join(in.Root, "dist")
	in.shell(dist, "sha256sum --check checksums.txt")
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		name := "fleettop_1.2.3_" + platform
		in.shell(dist, "tar -xzf "+name+".tar.gz; cd "+name+"; ls LICENSE docs/commands.md share/man/man1/fleettop.1 "+
			"share/bash-completion/completions/fleettop share/zsh/site-functions/_fleettop "+
			"share/fish/vendor_completions.d/fleettop.fish")
		goos, goarch, _ := strings.Cut(platform, "_")
		built := in.shell(dist, "go version -m "+name+"/fleettop")
		if !strings.Contains(built, "GOOS="+goos) || !strings.Contains(built, "GOARCH="+goarch) {
			t.Errorf("%s holds the wrong binary:\n%s", name, built)
		}
	}

	installed := filepath.Join(in.Home, ".local", "bin", "fleettop")
	var first os.FileInfo
	for range 2 { // the second time is an upgrade
		first, _ = os.Stat(installed)
		for _, command := range commandsUnder(t, "docs/install.md", "From a package") {
			if !strings.HasPrefix(command, "sudo ") {
				in.shell(filepath.Join(dist, "fleettop_1.2.3_linux_"+runtime.GOARCH), command)
			}
		}
	}
	if second, _ := os.Stat(installed); os.SameFile(first, second) ||
		!strings.Contains(in.MustRun(installed, "--version"), "v1.2.3") {
		t.Error("the archive's steps wrote over the binary, or left one that does not run")
	}

	root := filepath.Join(in.Root, "root")
	dpkg := fmt.Sprintf("PATH=$PATH:/usr/sbin:/sbin dpkg --root=%s --log=/dev/null --force-not-root ", root)
	in.Write(filepath.Join(root, "var/lib/dpkg/status"), "")
	in.shell(dist, dpkg+"--install fleettop_1.2.3_"+runtime.GOARCH+".deb")
	testenv.Check(t, os.RemoveAll(dist))
	in.Link("fleettop", filepath.Join(root, "usr/bin/fleettop"))
	in.wantVersion("v1.2.3")
	page := in.Read(filepath.Join(root, "usr/share/man/man1/fleettop.1"))
	if !strings.Contains(page, "fleettop 1.2.3") || !strings.Contains(page, "KEYS") {
		t.Errorf("the man page lacks the version or the keys:\n%s", page)
	}
	in.shell(root, "ls usr/share/zsh/vendor-completions/_fleettop usr/share/fish/vendor_completions.d/fleettop.fish "+
		"usr/share/doc/fleettop/copyright")
	in.shell(root, "bash -ec '. usr/share/bash-completion/completions/fleettop; complete -p fleettop'")

	_, witness := in.watchKillAndSweep()
	if offered := in.MustRun("fleettop", "__complete", "kill", witness.ID[:4]); !strings.Contains(offered, witness.ID) {
		t.Errorf("completion offers %q, want %s", offered, witness.ID)
	}
	in.shell(root, dpkg+"--purge fleettop")
	if left := in.shell(root, "find . -path './usr/*' -type f"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}
