package spec

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
)

func parse(t *testing.T, text string) Spec {
	t.Helper()
	s, err := ParseTOML(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryFieldSurvivesBeingSaved(t *testing.T) {
	s := Default()
	for _, field := range Fields() {
		value := map[Kind]string{
			Text: `a "b" \ é`, Prose: "one\n\t'two'", Number: "7", Toggle: "true", Choice: "edit",
			List: "Bash(a, b)\nc",
		}[field.Kind]
		value = cmp.Or(map[string]string{"timeout": "90s", "sandbox": "off"}[field.Name], value)
		if err := field.Set(&s, value); err != nil {
			t.Fatal(err)
		}
	}
	s.Steps = []Step{s.Step, {Prompt: "next"}}
	s.Stdin = []byte("a")
	if err := HostField([]string{"", "far"}).Set(&s, "far"); err != nil {
		t.Fatal(err)
	}
	saved := s
	saved.Trust, saved.Stdin, saved.Host = false, nil, ""
	if again := parse(t, s.TOML()); !reflect.DeepEqual(again, saved) {
		t.Errorf("saved as\n%s\nit came back as %+v", s.TOML(), again)
	}
	// A setting that the table lacks could be neither typed nor saved.
	for _, part := range []any{s, s.Step, s.SweepLimits} {
		for field, value := range reflect.ValueOf(part).Fields() {
			if value.IsZero() {
				t.Errorf("no field sets %s", field.Name)
			}
		}
	}
}

func TestTOMLAsPeopleWriteIt(t *testing.T) {
	s := parse(t, "Items = [1, 'b c']\r\n\r\nmax_turns = '5'\r\nbudget = '$2.50'\r\ntimeout = 'None'\r\n"+
		"tools = 'Read, Grep'\r\n[[Steps]]\r\nprompt = '''\r\na\r\n{item}'''\r\n")
	want := Default()
	want.Items = []string{"1", "b c"}
	want.SweepLimits = fleet.SweepLimits{Budget: 2.5, MaxTurns: 5}
	want.Timeout = time.Duration(0)
	want.Tools, want.Steps = []string{"Read", "Grep"}, []Step{{Prompt: "a\n{item}"}}
	if !reflect.DeepEqual(s, want) {
		t.Errorf("got %+v, want %+v", s, want)
	}
}

func TestMistakesAreRefusedByName(t *testing.T) {
	const valid = "glob = '*'\nprompt = '{item}'\n"
	for text, want := range map[string]string{
		valid + "buget = 5":                          `did you mean "budget"`,
		valid + "budget = 0":                         "or none for no limit",
		valid + "budget = nan":                       "not an amount",
		valid + "budget = '1,50'":                    "not an amount",
		valid + "timeout = 30":                       "give its unit",
		valid + "wave = 257":                         "from 1 to 256",
		valid + "model = ['a']":                      "one plain value",
		valid + "max_turns = 1\nmax-turns = 2":       "given twice",
		valid + "dry-run = true":                     "give --dry-run on the command line",
		valid + "items = ['a']":                      "already come from glob",
		valid + "verify = 'make'":                    "set preset to edit",
		valid + "preset = 'edit'\nverify = '{Item}'": "{Item} is not a placeholder",
		valid + "reduce = 'sum {results}'":           "{results} is not a placeholder",
		valid + "tools = ['Write']":                  "set preset to edit",
		valid + "tools = ['+Bash']":                  "set preset to test",
		valid + "tools = ['Agent']":                  "set depth",
		valid + "tools = ['mcp__db']":                "name it in mcp-config",
		valid + "allow-command = 'make'":             "read-only workers run no commands",
		valid + "[step]\nprompt = 'x'":               "[[step]]",
		valid + "oops":                               "line 3",
		"glob = '*'\n[[step]]\nbudget = 1":           "step 1: budget: it is for the whole sweep",
		"glob = '*'\nprompt = 'the same for all'":    "no {item}",
		"glob = '*'\nprompt = '{item} {file}'":       "{file} is not a placeholder",
		"glob = '*'\nprompt = '{ item }'":            "{ item } is not a placeholder",
		"glob = '*'\nprompt = '{{item}}'":            "has {{item}} but no {item}",
		"glob = '*'\nprompt = '{item} {previous}'":   "{previous} is not a placeholder here",
		"prompt = '{item}'":                          "has no items",
	} {
		s, err := ParseTOML(text)
		if err == nil {
			err = s.Validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	var fault *fleet.Error
	if err := parse(t, "glob = '*'").Validate(); !errors.As(err, &fault) || fault.Field != "prompt" {
		t.Errorf("%v does not point at the prompt", err)
	}
}

func TestFillPutsEachValueInOnceAsText(t *testing.T) {
	const code = "import {useState} from 'x'; ${home} { id } {{name}} {item}: {previous}"
	if err := CheckPrompt(code, false, nil); err != nil {
		t.Error(err)
	}
	got := Fill(code, Values{Item: "{previous}$1"}, "{item}")
	want := "import {useState} from 'x'; ${home} { id } {name} {previous}$1: {item}"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Fill("do {item}", Values{Item: "a"}, "the plan"); !strings.HasSuffix(got, "\n\nthe plan") {
		t.Errorf("the step before is lost from %q", got)
	}
}

func TestStepsTakeWhatTheyLeaveOutFromTheTop(t *testing.T) {
	chain := parse(t, "model = 'opus'\ncount = true\nallow-command = 'make'\n[[step]]\nmodel = 'haiku'\n[[step]]\n"+
		"preset = 'edit'").Chain()
	want := []Step{
		{Model: "haiku", Preset: ReadOnly}, {Model: "opus", Preset: Edit, Count: true, AllowCommands: []string{"make"}},
	}
	if !reflect.DeepEqual(chain, want) {
		t.Errorf("got %+v, want %+v", chain, want)
	}
}

func TestAFlagsItemsReplaceTheFiles(t *testing.T) {
	s := parse(t, "glob = '*'\nprompt = '{item}'\nwave = 3")
	err := s.Override(&Spec{ItemsFrom: "list"}, []string{"items-from"})
	if err != nil || s.Validate() != nil || s.ItemsFrom != "list" || s.Wave != 3 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestGrant(t *testing.T) {
	grant, err := Step{
		Preset: Edit, Tools: []string{"+WebFetch"}, DisallowedTools: []string{"Glob", "Bash(rm *)"},
		AllowCommands: []string{"npm test"},
	}.Grant(1)
	if err != nil || strings.Join(grant.Builtin, " ") != "Read Edit Write Grep WebFetch Bash Agent" ||
		!slices.Equal(grant.Allow, []string{"Edit(./**)", "WebFetch", "Bash(npm test *)", "Agent"}) {
		t.Errorf("got %+v, %v", grant, err)
	}
	if !Covers("mcp__db", "mcp__db__get") || !Covers("mcp__db__*", "mcp__db__get") ||
		Covers("mcp__db", "mcp__dbx__get") {
		t.Error("a server's pattern covers the wrong tools")
	}
}
