package price_test

import (
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/internal/config"
)

func TestShortModel(t *testing.T) {
	for id, want := range map[string]string{
		"claude-opus-5[1m]":                             "opus-5",
		"claude-opus-4-20250514":                        "opus-4",
		"claude-opus-4-0":                               "opus-4",
		"anthropic/claude-4-6-sonnet":                   "sonnet-4-6",
		"claude-4.5-opus-thinking":                      "opus-4-5",
		"claude-3-7-sonnet-latest":                      "3-7-sonnet",
		"us.anthropic.claude-opus-4-1-20250805-v1:0":    "opus-4-1",
		"anthropic.claude-opus-4-6-v1":                  "opus-4-6",
		"claude-haiku-4-5@20251001":                     "haiku-4-5",
		"anthropic/Claude-Sonnet-4.5":                   "sonnet-4-5",
		"arn:aws:bedrock:eu-west-1:0:inference/profile": "arn:aws:bedrock:eu-west-1:0:inference/profile",
		"claude-": "",
	} {
		if got := fleet.ShortModel(id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestConfigOverridesPrices(t *testing.T) {
	prices := price.NewList(map[string]config.Price{"claude-opus-5-6": {Output: new(1.0)}, "Local": {Input: new(2.0)}})
	million := fleet.Tokens{Input: 1e6, Output: 1e6}
	for name, want := range map[string]float64{"claude-opus-5-6[1m]": 5, "claude-opus-5-5": 24, "local": 12} {
		if got, known := prices.USD(name, million); !known || got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if _, known := prices.USD("claude-opus-4-9", million); known {
		t.Error("a model must not take the price of one whose name it begins with")
	}
}
