package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(Path(dir), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir)
}

func TestOpensVersionOne(t *testing.T) {
	config, err := Load("testdata")
	if err != nil {
		t.Fatal(err)
	}
	var rules []string
	for _, rule := range config.Rules {
		rules = append(rules, rule.Title()+": "+rule.Action())
	}
	want := []string{"no session over $20: kill", "agents = 200: freeze", "quota_percent = 90 five_hour: pause"}
	if !reflect.DeepEqual(rules, want) || *config.Notify.Terminal || *config.Prices["my-model"].Output != 15.5 ||
		!config.Theme.ASCII {
		t.Errorf("got rules %q in %+v", rules, config)
	}

	text, _ := os.ReadFile(Path("testdata"))
	windows, err := load(t, "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n"))
	if !reflect.DeepEqual(windows, config) {
		t.Errorf("saved on Windows it reads as %+v, %v", windows, err)
	}
}

func TestAMissingFileIsEmpty(t *testing.T) {
	if config, err := Load(t.TempDir()); err != nil || len(config.Rules) > 0 {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestMistakesAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"[[rule]]\nsesion_usd = 5":               `unknown key "rule.sesion_usd"`,
		"[[rules]]\nsession_usd = 5":             `unknown key "rules"`,
		"[[rule]]\nthen = 'kill'":                "rule 1: it sets 0 limits",
		"[[rule]]\nagents = 5\nday_usd = 1":      "it sets 2 limits",
		"[[rule]]\nday_usd = nan":                "give a number above 0",
		"[[rule]]\nday_usd = $5":                 "line 2",
		"[[rule]]\nagents = 2.5":                 "whole number",
		"[[rule]]\nagents = 5\nthen = 'stop'":    `then is "stop"`,
		"[[rule]]\nquota_percent=5\nwindow='5h'": `window is "5h"`,
		"[prices.x]\ninput = -1":                 "prices.x",
		"version = 2":                            "upgrade fleettop",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
