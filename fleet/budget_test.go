package fleet_test

import (
	"testing"

	"fleettop/fleet"
)

func TestAmountsAsPeopleWriteThem(t *testing.T) {
	for text, more := range map[string]bool{
		"2.50": false, " $2.5 ": false, "+2.5": true, "+$2.50": true, "$+2.5": true,
	} {
		if amount, err := fleet.ParseAmount(text); err != nil || amount.USD != 2.5 || amount.More != more {
			t.Errorf("%q is %+v, %v", text, amount, err)
		}
	}
	for _, text := range []string{"", "+", "-1", "+-1", "2,50", "NaN", "+Inf", "+off"} {
		if amount, err := fleet.ParseAmount(text); err == nil {
			t.Errorf("%q is taken as %+v", text, amount)
		}
	}
}
