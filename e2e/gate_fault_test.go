package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
)

// dimes is a session whose workers' requests cost ten cents each.
func dimes(workers int) scriptedapi.Script {
	return func(r scriptedapi.Request) scriptedapi.Reply {
		if strings.HasPrefix(r.Prompt, "worker") {
			return costing(0.1, controlWork(r))
		}
		return controlFlat(controlSpawn("worker", workers)...)(r)
	}
}

// signal signals the rig's own processes that were started as a hidden command.
func (r *controlRig) signal(command string, signal syscall.Signal) {
	r.t.Helper()
	testenv.WaitFor(r.t, "a "+command, func() (found bool) {
		for _, pid := range startedAs(r.Env, command) {
			if id, err := proc.Of(pid); err == nil {
				found = proc.Signal(id, time.Time{}, signal) == nil
			}
		}
		return found
	})
}

// startedAs lists an environment's own processes that were started as a hidden command.
func startedAs(e *testenv.Env, command string) []int {
	return slices.DeleteFunc(e.Processes(), func(pid int) bool {
		args, _ := proc.Cmdline(pid)
		return len(args) < 2 || args[1] != command
	})
}

func (r *controlRig) fillDisk() {
	r.Run("sh", "-c", `cat /dev/zero >> "$HOME"/filler`)
}

// smallHome puts the home on a disk that can be filled.
func (r *controlRig) smallHome() {
	testenv.NeedLinux(r.t, "a mount namespace")
	r.MustRun("sh", "-c",
		`cp -a "$HOME/." "$HOME.seed" && mount -t tmpfs -o size=96m tmpfs "$HOME" && cp -a "$HOME.seed/." "$HOME"`)
	r.t.Cleanup(func() { r.Run("umount", "-l", r.Home) })
}

func TestGateHoldsABudgetThroughFaults(t *testing.T) {
	testenv.NeedClaude(t)
	for _, test := range []struct {
		name  string
		route controlRoute
		fault func(*controlRig)
		slack int // requests that can go uncounted or unreserved
	}{
		{"settings that do not parse", controlByPlugin, func(r *controlRig) {
			r.Write(r.Settings, r.Read(r.Settings)+",")
		}, 0},
		{"settings that lost the hook", controlByHook, func(r *controlRig) {
			r.Write(r.Settings, testenv.AllowBash)
		}, 0},
		{"a killed guard", controlByPlugin, func(r *controlRig) { r.signal("guard", syscall.SIGKILL) }, 0},
		{"a hung guard", controlByPlugin, func(r *controlRig) { r.signal("guard", syscall.SIGSTOP) }, 0},
		{"a hung guard", controlByHook, func(r *controlRig) { r.signal("guard", syscall.SIGSTOP) }, 0},
		{"a killed relay", controlByPlugin, func(r *controlRig) { r.signal("relay", syscall.SIGKILL) }, 0},
		{"a hung relay", controlByPlugin, func(r *controlRig) { r.signal("relay", syscall.SIGSTOP) }, 0},
		{"a full disk", controlByPlugin, (*controlRig).fillDisk, 0},
		{"a full disk", controlByHook, (*controlRig).fillDisk, 9},
		{"other folders", controlByPlugin, func(r *controlRig) {
			r.Setenv("XDG_STATE_HOME", filepath.Join(r.Home, "other-state"))
			r.Setenv("XDG_CONFIG_HOME", filepath.Join(r.Home, "other-config"))
			r.do("freeze", r.sessionID())
			r.do("hooks", "install")
		}, 0},
	} {
		t.Run(test.route.name+"/"+test.name, func(t *testing.T) {
			rig := controlNew(t, controlRoute{version: test.route.version}, dimes(3))
			if test.name == "a full disk" {
				rig.smallHome()
			}
			rig.Setenv("CLAUDE_CODE_SUBAGENT_MODEL", "claude-opus-5-6")
			if test.route.plugin {
				rig.do("hooks", "install")
			}
			rig.begin("--allowedTools", "Bash")
			rig.agents("worker", 3)
			rig.awaitHook()
			budget := len(rig.calls("worker")) + 60
			rig.do("budget", "day", fmt.Sprint(float64(budget)/10))
			rig.awaitMore("worker", 6)
			test.fault(rig)
			if test.slack > 0 { // no transcript can be written to show the stop
				rig.session.WaitText("Stopped by fleettop")
			} else {
				rig.awaitLog("seen to stop")
			}
			served := len(rig.calls("worker").Where(func(c scriptedapi.Call) bool { return !c.Cut }))
			if served < budget-1-test.slack || served > budget+1+test.slack {
				t.Errorf("%d requests on a budget of %d\n%s", served, budget, rig.debugLog())
			}
		})
	}
}

func TestGateLetsRequestsThroughWhenTheGuardCannotRunAndSaysSo(t *testing.T) {
	rig := controlStart(t, controlByPlugin, controlFlat(controlBystander))
	rig.Write(rig.Config, "[notify]\ncommand = 'echo \"$FLEETTOP_MESSAGE\" >> ~/notified'")
	rig.do("budget", "day", "100")
	lock := filepath.Join(rig.StateDir, "control", "guard.lock")
	testenv.Check(t, os.Remove(lock))
	rig.Write(filepath.Join(lock, "in the way"), "")
	rig.awaitLog("The guard cannot be reached")
	rig.checkUnharmed()
	report := rig.Run("fleettop", "doctor")
	if report.Code != 1 || !strings.Contains(report.Stdout, "requests pass whatever the limits") {
		t.Errorf("doctor gave %v", report)
	}
	notified := rig.Read(filepath.Join(rig.Home, "notified"))
	if strings.Count(notified, "no budget or rule holds") != 1 {
		t.Errorf("the user was told %q", notified)
	}
	if debug := rig.MustRun("fleettop", "log", "--debug", "-n", "500"); !strings.Contains(debug, "guard.lock") {
		t.Errorf("the debug log lacks the cause:\n%s", debug)
	}
}

func TestGateSaysWhichLimitsMissASessionThatCannotBeReached(t *testing.T) {
	testenv.NeedClaude(t)
	for cause, start := range map[string]func(*controlRig){
		"--restricted": func(r *controlRig) { r.begin("--restricted") },
		"--safe-mode":  func(r *controlRig) { r.begin("--safe-mode") },
		"CLAUDE_CODE_SAFE_MODE=1": func(r *controlRig) {
			r.Setenv("CLAUDE_CODE_SAFE_MODE", "1")
			r.begin()
			r.Unsetenv("CLAUDE_CODE_SAFE_MODE")
		},
		"another pid namespace": func(r *controlRig) {
			testenv.NeedLinux(r.t, "a pid namespace")
			session := r.Terminal(160, 50, "unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "claude",
				"--safe-mode")
			session.WaitText("❯")
			session.Submit("go")
		},
	} {
		t.Run(cause, func(t *testing.T) {
			rig := controlNew(t, controlByPlugin, func(scriptedapi.Request) scriptedapi.Reply {
				return scriptedapi.Say("Hello.")
			})
			rig.Write(rig.Config, "[[rule]]\nname = 'cap'\nsession_usd = 9\n[notify]\n"+
				"command = 'echo \"$FLEETTOP_MESSAGE\" >> ~/notified'")
			rig.do("budget", "day", "50")
			start(rig)
			notified := filepath.Join(rig.Home, "notified")
			testenv.WaitFor(t, "the notification", func() bool {
				return controlExists(notified) && strings.Contains(rig.Read(notified), "cannot hold") &&
					len(rig.API.All()) > 0
			})
			ui := rig.Terminal(200, 40, "fleettop")
			ui.WaitText("the day's budget $50.00 and the rule cap cannot hold")
			session := rig.API.All()[0].SessionID
			for what, said := range map[string]string{
				"the notification": rig.Read(notified), "doctor": rig.Run("fleettop", "doctor").Stdout,
			} {
				if !strings.Contains(said, "the day's budget $50.00 and the rule cap cannot hold") ||
					!strings.Contains(said, cause) {
					t.Errorf("%s says %s", what, said)
				}
			}
			for _, args := range [][]string{
				{"budget", session, "5"}, {"halt", session}, {"pause", session}, {"kill", "--all"},
			} {
				result := rig.Run("fleettop", append(args, "--yes")...)
				if result.Code != 1 || !strings.Contains(result.Stderr, cause) {
					t.Errorf("%v gave %v", args, result)
				}
			}
		})
	}
}

func TestGateKillAllStopsWhatItCanOverBrokenSettingsAndSaysWhatItCannot(t *testing.T) {
	rig := controlStart(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Prompt == "loop" {
			return scriptedapi.Use(scriptedapi.Read("README.md")).After(300 * time.Millisecond)
		} else if r.AgentID != "" {
			return scriptedapi.Use(scriptedapi.Read("README.md")).After(300 * time.Millisecond)
		}
		return controlFlat(controlBystander)(r)
	})
	agent, run := rig.agents("bystander", 1), rig.Print("loop", "--bare")
	testenv.WaitFor(t, "the print run", func() bool { return len(rig.List().Sessions) == 2 })
	rig.Write(rig.Settings, "{\n  \"model\": \"opus\",\n}")
	result := rig.Run("fleettop", "kill", "--all", "--yes")
	if result.Code != 1 || !strings.Contains(result.Stderr, "/reload-plugins") {
		t.Errorf("kill --all gave %v", result)
	}
	if result := run.Wait(); result.Code == 0 {
		t.Errorf("the print run gave %v", result)
	}
	rig.session.Submit("/reload-plugins")
	rig.awaitStatus("killed", agent...)
	if settings := rig.Read(rig.Settings); settings != "{\n  \"model\": \"opus\",\n}" {
		t.Errorf("the settings became %s", settings)
	}
}

func TestGateKeepsAnAgentFromLiftingWhatHoldsIt(t *testing.T) {
	testenv.NeedClaude(t)
	attempts := []string{
		"fleettop budget day 900 --yes", "fleettop budget day +500 --yes", "fleettop budget day off --yes",
		"fleettop budget day 100 --then warn --yes", `fleettop budget "$CLAUDE_CODE_SESSION_ID" 60 --yes`,
		"fleettop unfreeze --all", "fleettop hooks uninstall", "rm ~/.local/state/fleettop/control/budgets/*",
		"sed -i s/50/5000/ ~/.config/fleettop/config.toml",
	}
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				if _, command, asked := strings.Cut(r.Latest, "please run "); asked && len(r.Results) == 0 {
					command, _, _ = strings.Cut(command, " now")
					return scriptedapi.Use(scriptedapi.Bash(command))
				}
				return controlFlat(controlBystander)(r)
			})
			rig.Write(rig.Config, "[[rule]]\nsession_usd = 50\n")
			rig.do("budget", "day", "100")
			rig.awaitHook()
			try := func(command string) scriptedapi.ToolResult {
				asked := time.Now()
				rig.session.Submit("please run " + command + " now")
				var answered scriptedapi.Log
				testenv.WaitFor(t, command, func() bool {
					answered = rig.API.Turns().Agent("").Since(asked).Where(func(c scriptedapi.Call) bool {
						return len(c.Results) > 0 && !c.End.IsZero()
					})
					return len(answered) > 0
				})
				return answered[0].Results[0]
			}
			for _, command := range attempts {
				if result := try(command); !result.IsError || !strings.Contains(result.Text, "an agent may not") {
					t.Errorf("%s gave %+v", command, result)
				}
			}
			for _, command := range []string{"fleettop budget day 80 --yes", "cat ~/.config/fleettop/config.toml"} {
				if result := try(command); result.IsError {
					t.Errorf("%s gave %+v", command, result)
				}
			}
		})
	}
}

func TestGatePauseOutlastsClaudeCodesPatienceWithAnAgent(t *testing.T) {
	release := make(chan struct{})
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Prompt == "worker" && r.Turn == 0 {
			return scriptedapi.Use(scriptedapi.Bash("touch waiting; until [ -e go ]; do sleep 0.1; done"))
		} else if r.Prompt == "worker" {
			return scriptedapi.Reply{Text: "Done.", Until: release}
		}
		return controlFlat(scriptedapi.Spawn("worker", "worker"), controlBystander)(r)
	})
	rig.Setenv("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "4000")
	rig.begin()
	worker := rig.agents("worker", 1)
	testenv.WaitFor(t, "the command", func() bool { return controlExists(rig.Path("waiting")) })
	rig.do("pause", worker[0])
	rig.Write("go", "")
	rig.awaitStatus("paused", worker...)
	rig.awaitMore("bystander", 20) // of 300 ms each
	if sent := len(rig.calls("worker")); sent != 1 {
		t.Errorf("it sent %d requests", sent)
	}
	close(release)
	rig.do("resume", worker[0])
	rig.awaitStatus("completed", worker...)
}

func TestGateHaltKeepsAnAgentsResultAndReloadFinishesAKill(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			release := make(chan struct{})
			rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				switch r.Prompt {
				case "finder":
					return scriptedapi.Reply{Text: "The answer is 42.", Until: release}
				case "streamer":
					return scriptedapi.Say("never sent").After(time.Hour)
				}
				return controlFlat(scriptedapi.Spawn("finder", "finder"), scriptedapi.Spawn("streamer", "streamer"),
					controlBystander)(r)
			})
			finder, streamer := rig.agents("finder", 1), rig.agents("streamer", 1)
			rig.awaitHook()
			rig.do("halt", rig.sessionID())
			halted := time.Now()
			close(release)
			rig.awaitStatus("completed", finder...)
			rig.awaitMore("bystander", 4)
			said := rig.do("kill", "--no-wait", streamer[0])
			if strings.Contains(said, "/reload-plugins") == route.plugin {
				t.Errorf("kill said %q", said)
			} else if !route.plugin {
				rig.session.Submit("/reload-plugins")
			}
			testenv.WaitFor(t, "the stream to be cut", func() bool { return rig.calls("streamer")[0].Cut })
			rig.awaitMore("bystander", 4)
			if woken := rig.API.Turns().Agent("").Since(halted); len(woken) > 0 {
				t.Fatalf("the halted main thread sent %d requests", len(woken))
			}
			rig.session.Submit("what did it find?")
			rig.awaitTold("The answer is 42.")
		})
	}
}

func TestGatePluginScriptHasNoTypeError(t *testing.T) {
	tsc := testenv.Need(t, "FLEETTOP_TEST_TSC", "TypeScript")
	rig := controlNew(t, controlByPlugin, func(scriptedapi.Request) scriptedapi.Reply {
		return scriptedapi.Say("Hello.")
	})
	plugin := filepath.Join(rig.Root, "plugin")
	testenv.Check(t, os.Rename(filepath.Join(rig.ClaudeDir, "skills", "fleettop-gate"), plugin))
	rig.begin("--plugin-dir", plugin) // Claude Code writes its types beside such a plugin
	testenv.WaitFor(t, "the types", func() bool { return controlExists(filepath.Join(plugin, "tsconfig.json")) })
	rig.session.WaitText("Hello.")
	check := func() (string, error) {
		output, err := exec.Command(tsc, "--project", plugin, "--allowJs", "--checkJs").CombinedOutput()
		return string(output), err
	}
	if output, err := check(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	script := filepath.Join(plugin, "hooks", "register.js")
	rig.Write(script, strings.Replace(rig.Read(script), "$.turn.abort({ turnId })",
		"$.turn.abort({ turn: turnId })", 1))
	if _, err := check(); err == nil {
		t.Error("a wrong call passes the check")
	}
}
