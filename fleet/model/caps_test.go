package model_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"fleettop/fleet"
	claudefs "fleettop/sessionfs/claude"
)

func limits(caps ...fleet.Cap) (text string) {
	for _, c := range caps {
		if c.Limit == nil {
			text += "none "
		} else {
			text += fmt.Sprint(*c.Limit, " ")
		}
	}
	return text
}

func TestCapsByVersion(t *testing.T) {
	set := []claudefs.Layer{
		{
			Env: map[string]string{
				claudefs.ConcurrencyVariable: "7", claudefs.DepthVariable: "8", claudefs.PerSessionVariable: "9",
			},
		},
	}
	for _, c := range []struct{ version, defaults, configured string }{
		{"1.0.128", "none 1 none ", "none 1 none "},
		{"2.1.171", "none 1 none ", "none 1 none "},
		{"2.1.172", "none 5 none ", "none 5 none "},
		{"2.1.212", "none 5 200 ", "none 5 9 "},
		{"2.1.217", "20 1 200 ", "7 8 9 "},
		{"2.1.219", "20 3 200 ", "7 8 9 "},
		{"2.1.223", "20 3 200 ", "7 8 9 "},
		{"2.1.224", "20 3 none ", "7 8 none "},
		{"2.1.348", "20 3 none ", "7 8 none "},
		{"2.1.349-beta.1", "64 3 none ", "7 8 none "},
		{"3.0.0", "64 3 none ", "7 8 none "},
	} {
		for want, caps := range map[string]fleet.Caps{
			"default " + c.defaults: claudefs.CapsFor(c.version, nil),
			"set " + c.configured:   claudefs.CapsFor(c.version, set),
		} {
			got := limits(caps.Concurrency, caps.Depth, caps.PerSession)
			if want != "default "+got && want != "set "+got {
				t.Errorf("%s: got %s, want %s", c.version, got, want)
			}
		}
	}
}

func TestTheSourceOfTheConcurrencyCap(t *testing.T) {
	s := newScene(t)
	expect := func(limit, source string) {
		t.Helper()
		if got := s.session().Caps.Concurrency; limits(got) != limit+" " || got.Source != source {
			t.Errorf("got %sfrom %s, want %s from %s", limits(got), got.Source, limit, source)
		}
	}
	layer := func(name, value string) {
		s.layers = append([]claudefs.Layer{
			{Name: name, Modified: s.Now.UnixMilli() + 1, Env: map[string]string{claudefs.ConcurrencyVariable: value}},
		}, s.layers...)
	}
	expect("64", "default of 2.1.358")
	s.Call("Agent", "prompt", "x").Result("Concurrent subagent limit reached: 32 are already running", true)
	expect("32", "seen in a refusal")
	layer("user settings", "40")
	expect("40", "user settings")
	layer("local settings", "5")
	s.Call("Agent", "prompt", "y").Result("Concurrent subagent limit reached: 6 are already running", true)
	expect("5", "local settings")
	s.evidence.Plugins = []fleet.PluginReport{
		{SessionID: s.ID, PID: os.Getpid(), Concurrency: fleet.Cap{Limit: new(3.0), Source: "plugin"}},
	}
	expect("3", "plugin")
	s.Attach("ultra_effort_enter")
	expect("none", "ultracode")
	s.Attach("ultra_effort_exit")
	expect("3", "plugin")
	if refused := s.session().RefusedSpawns; refused != 2 {
		t.Errorf("got %d refusals", refused)
	}
}

func TestABudgetFlagEndsWithItsProcess(t *testing.T) {
	s := newScene(t)
	s.Record("attachment", `"attachment":{"type":"budget_usd","used":1,"total":5}`)
	if got := limits(s.session().Caps.BudgetUSD); got != "5 " {
		t.Errorf("under the flag, got %s", got)
	}
	s.RegisterAt(os.Getpid(), "idle", s.Now.Add(time.Second))
	if got := limits(s.session().Caps.BudgetUSD); got != "none " {
		t.Errorf("resumed without it, got %s", got)
	}
}
