package wire

import (
	"reflect"
	"time"
)

// No count, sum or time that a host can truly have is outside these.
const (
	mostThings  = 1 << 30
	mostTokens  = 1 << 60
	mostDollars = 1e12
	lastYear    = 3000
)

// Tame makes what a host sent safe to work with, whatever its type: no number is negative or huge, no
// time is outside the calendar, and no list has a nil in it. Text is left to whoever shows it.
func Tame[T any](value *T) { tame(reflect.ValueOf(value).Elem()) }

func dollars(usd float64) float64 { return min(max(usd, 0), mostDollars) }

func tame(v reflect.Value) {
	switch v.Kind() {
	case reflect.Int:
		v.SetInt(min(max(v.Int(), 0), mostThings))
	case reflect.Int64:
		v.SetInt(min(max(v.Int(), 0), mostTokens))
	case reflect.Float64:
		v.SetFloat(dollars(v.Float()))
	case reflect.Pointer:
		if !v.IsNil() {
			tame(v.Elem())
		}
	case reflect.Slice:
		tameList(v)
	case reflect.Map:
		for key, element := range v.Seq2() {
			tamed := reflect.New(element.Type()).Elem()
			tamed.Set(element)
			tame(tamed)
			v.SetMapIndex(key, tamed)
		}
	case reflect.Struct:
		tameStruct(v)
	default:
	}
}

func tameList(list reflect.Value) {
	for i := range list.Len() {
		element := list.Index(i)
		if element.Kind() == reflect.Pointer && element.IsNil() {
			element.Set(reflect.New(element.Type().Elem()))
		}
		tame(element)
	}
}

func tameStruct(v reflect.Value) {
	if at, isTime := reflect.TypeAssert[*time.Time](v.Addr()); isTime {
		if at.Year() < 1970 || at.Year() > lastYear {
			*at = time.Time{}
		} else {
			*at = at.Local()
		}
		return
	}
	for i := range v.NumField() {
		if field := v.Field(i); field.CanSet() {
			tame(field)
		}
	}
}

// weigh returns about how much memory a value holds on to.
func weigh[T any](value T) int { return weightOf(reflect.ValueOf(value)) }

func weightOf(v reflect.Value) (weight int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Pointer:
		if !v.IsNil() && v.Type() != reflect.TypeFor[*time.Location]() {
			return int(v.Type().Elem().Size()) + weightOf(v.Elem())
		}
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			weight += int(element.Type().Size()) + weightOf(element)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			weight += weightOf(v.Field(i))
		}
	default:
	}
	return weight
}
