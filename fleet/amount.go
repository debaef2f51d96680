package fleet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Amount is a budget as a person writes it: "2.50", "$2.50", "+20" or "off".
type Amount struct {
	USD  *float64 // nil for off
	More bool     // it is on top of what is spent
}

// ParseAmount reads an Amount.
func ParseAmount(text string) (Amount, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "off") {
		return Amount{}, nil
	}
	// The sign may stand on either side of the dollar sign.
	number, more := strings.CutPrefix(strings.TrimPrefix(text, "$"), "+")
	usd, err := strconv.ParseFloat(strings.TrimPrefix(number, "$"), 64)
	if err != nil || !(usd >= 0) || math.IsInf(usd, 0) {
		return Amount{}, fmt.Errorf("%q is not an amount; give dollars, as in 2.50, or +20 for that much more, or off", text)
	}
	return Amount{&usd, more}, nil
}
