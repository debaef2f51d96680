package journal

import (
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
)

// Totals are the sums of the results' numeric fields, by name. They are exact: 0.1 and 0.2 make 0.3.
type Totals map[string]*big.Rat

// Fields returns the fields of a structured result, or nil for text.
func Fields(result Result) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if len(result) == 0 || result[0] != '{' || json.Unmarshal(result, &fields) != nil {
		return nil
	}
	return fields
}

// sumsOf returns the numbers in the named fields of a result, or in all if names is nil.
func sumsOf(result Result, names []string) (sums Totals) {
	for name, value := range Fields(result) {
		_, err := strconv.ParseFloat(string(value), 64)
		if err != nil || names != nil && !slices.Contains(names, name) {
			continue
		}
		if number, ok := new(big.Rat).SetString(string(value)); ok {
			if sums == nil {
				sums = Totals{}
			}
			sums[name] = number
		}
	}
	return sums
}

// Totals adds up the items' results.
func (s *State) Totals() Totals {
	totals := Totals{}
	for i := range s.Items() {
		for name, number := range s.Jobs[i].Sums {
			sum := cmp.Or(totals[name], new(big.Rat))
			totals[name] = sum.Add(sum, number)
		}
	}
	return totals
}

// Numbers returns the totals as decimal text.
func (t Totals) Numbers() map[string]json.Number {
	numbers := make(map[string]json.Number, len(t))
	for name, sum := range t {
		digits, _ := sum.FloatPrec()
		numbers[name] = json.Number(sum.FloatString(digits))
	}
	return numbers
}

// Count returns the total of a counting sweep, or nil for any other.
func (s *State) Count() *int64 {
	chain := s.Plan.Spec.Chain()
	if sum := s.Totals()["count"]; sum != nil && sum.IsInt() && sum.Num().IsInt64() {
		return new(sum.Num().Int64())
	} else if sum == nil && chain[len(chain)-1].Count {
		return new(int64)
	}
	return nil
}
