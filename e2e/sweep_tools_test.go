package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// sweepMCPServer is an MCP server whose tools are named by its arguments.
const sweepMCPServer = `#!/bin/sh
tools=$(for name; do printf '{"name":"%s","description":"a tool","inputSchema":{"type":"object"}},' "$name"; done)
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'\
'"serverInfo":{"name":"test","version":"1"}}' ;;
    *'"tools/list"'*) result="{\"tools\":[${tools%,}]}" ;;
    *) result='{"content":[{"type":"text","text":"served by MCP"}]}' ;;
  esac
  [ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done
`

func sweepWriteMCP(c *testenv.Claude, path string) {
	server := c.Write("server.sh", sweepMCPServer)
	c.Write(path, fmt.Sprintf(`{"mcpServers": {"db": {"command": %q, "args": ["query", "drop"]}, "wide": {"command": `+
		`%[1]q, "args": ["t%s"]}}}`,
		server, strings.ReplaceAll(sweepNumbers(30), ",", `","t`)))
}

func TestSweepWorkersGetExactlyThePlansTools(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			if r.Offers("mcp__db__query") && r.Turn == 0 {
				return scriptedapi.Use(scriptedapi.Tool("mcp__db__query", struct{}{}))
			} else if len(r.Results) > 0 {
				return scriptedapi.Say(r.Results[0].Text)
			}
			return scriptedapi.Say("no MCP")
		})
		// Neither the user's rules nor the project's servers may widen a worker.
		c.Write(c.Settings,
			`{"enableAllProjectMcpServers": true, "permissions": {"allow": ["Bash", "Edit", "Write", "Agent"]}}`)
		sweepWriteMCP(c, ".mcp.json")
		c.Commit()
		for _, test := range []struct{ flags, tools, result string }{
			{"", "Glob Grep Read", "no MCP"},
			{"--preset=test --allow-command=make", "Bash Grep Read", "no MCP"},
			{"--preset=edit", "Edit Glob Grep Read Write", "no MCP"},
			{"--tools=Read,Grep --disallowed-tools=Grep", "Read", "no MCP"},
			{
				"--mcp-config=.mcp.json --disallowed-tools=mcp__wide,mcp__db__drop", "Glob Grep Read mcp__db__query",
				"served by MCP",
			},
			{"--mcp-config=.mcp.json --tools=Read,mcp__db", "Read mcp__db__drop mcp__db__query", "served by MCP"},
		} {
			args := sweepArgs("a", strings.Fields(test.flags)...)
			before := len(c.API.All())
			planned := testenv.JSON[schema.Preview](c.Env, append(args, "--dry-run", "--json")...).Steps[0].Tools
			if slices.Sort(planned); strings.Join(planned, " ") != test.tools || len(c.API.All()) != before {
				t.Errorf("%s: planned %v with %d requests, want %s with none",
					test.flags, planned, len(c.API.All())-before, test.tools)
			}
			item := sweepOutcome(t, c.Env, 0, args...).Items[0]
			if offered := sweepTools(c.API.Turns().Session(*item.SessionID)[0]); !slices.Equal(offered, planned) {
				t.Errorf("%s: offered %v, planned %v", test.flags, offered, planned)
			}
			sweepWantText(t, string(item.Result), test.result)
		}
	})
}

func TestSweepPlanWarnsAndRefusesByName(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, sweepEcho)
	sweepWriteMCP(c, "mcp.json")
	c.Write("broken.json", `{"mcpServers": {"gone": {"command": "no-such-server"}}}`)
	plan := c.MustRun("fleettop", sweepArgs("a", "--dry-run", "--mcp-config=mcp.json", "--preset=test",
		"--allow-command=git", "--disallowed-tools=Bash(git push *)")...)
	sweepWantText(t, plan, "workers get 35 tools",
		"Bash(git push *) refuses only the calls that match; workers still see Bash", "in your own folder")
	for flags, want := range map[string]string{
		"--tools=Raed":                                                 "no tool Raed",
		"--disallowed-tools=grep":                                      "did you mean Grep",
		"--mcp-config=broken.json":                                     `"gone" did not connect`,
		"--mcp-config=mcp.json --disallowed-tools=mcp__bd":             "mcp__bd matches no tool",
		`--schema={"type":"object","properties":{"n":{"type":"int"}}}`: "not a valid JSON Schema",
	} {
		sweepWantText(t, c.Run("fleettop", sweepArgs("a", strings.Fields(flags)...)...).Stderr, want)
	}
	if len(c.API.All()) > 0 || len(sweepList(c.Env)) > 0 {
		t.Error("a plan spent something")
	}
}

func TestSweepTestWorkersRunOnlyTheNamedCommands(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn == 0 {
			return scriptedapi.Use(scriptedapi.Bash("./check.sh"), scriptedapi.Bash("touch other"))
		}
		return scriptedapi.Say("done")
	})
	c.Write(c.Settings, "{}")
	c.Write("check.sh", "#!/bin/sh\ntouch checked\n")
	sweepOutcome(t, c.Env, 0, sweepArgs("a", "--preset=test", "--allow-command=./check.sh")...)
	c.Read("checked")
	if _, err := os.Stat(c.Path("other")); err == nil {
		t.Error("a command that the spec does not name was run")
	}
}

func TestSweepWorkersSpawnOnlyToTheDepthGiven(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			switch {
			case r.Turn == 0 && r.AgentID == "":
				return scriptedapi.Use(
					scriptedapi.Tool("Agent", map[string]any{
						"description": "look", "prompt": "go deeper", "subagent_type": "Explore",
					}), scriptedapi.Spawn("child", "go deeper"))
			case r.Turn == 0:
				return scriptedapi.Use(scriptedapi.SpawnForeground("grandchild", "go deeper"))
			}
			return scriptedapi.Say("done")
		})
		c.Write(c.Settings, `{"env": {"CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH": "5"}}`)
		outcome := sweepOutcome(t, c.Env, 0, sweepArgs("a", "--depth=1")...)
		agents := c.API.Turns().Agents()
		if len(agents) != 2 {
			t.Fatalf("%d agents ran, want the worker's two children", len(agents))
		}
		for _, agent := range agents {
			if agent.ParentID != "" || agent.Offers("Bash") || agent.Offers("Write") {
				t.Errorf("an agent under %q was offered %v", agent.ParentID, agent.Tools)
			}
		}
		if version == testenv.Current { // older versions write a subagent's output count too early
			sweepWantCost(t, outcome, c.API.Turns())
		}
	})
}

func TestSweepWorkersCanReadAnItemOutsideTheFolderAndNoMore(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			if r.Turn == 0 {
				return scriptedapi.Use(scriptedapi.Read(sweepItemOf(r)+"/a.txt"),
					scriptedapi.Read(sweepItemOf(r)+".txt"))
			}
			return scriptedapi.Say(fmt.Sprint(r.Results))
		})
		item := c.Root + "/other (old) [1]"
		c.Write(item+"/a.txt", "in the item")
		c.Write(item+".txt", "beside the item")
		result := string(sweepOutcome(t, c.Env, 0, sweepArgs(item)...).Items[0].Result)
		if !strings.Contains(result, "in the item") || strings.Contains(result, "beside the item") {
			t.Errorf("the worker read %s", result)
		}
	})
}
