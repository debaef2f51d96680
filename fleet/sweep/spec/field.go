package spec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
)

// Kind is how a field is typed in.
type Kind int

// The kinds of field.
const (
	Text   Kind = iota // one line
	Prose              // a prompt, of any number of lines
	Number             // a number, or "none" where that is allowed
	Toggle             // "true" or "false"
	Choice             // one of Choices
	List               // values joined by Separator
)

// Field is one setting: a flag, a TOML key and a row of the form, all with the same name.
type Field struct {
	Name      string
	Usage     string // Help, with the name of the flag's value in back quotes
	Kind      Kind
	Choices   []string
	Separator string
	Basic     bool // the form shows it from the start
	PerStep   bool // a [[step]] can have its own
	NotInFile bool // only the person who runs the sweep can give it

	// Get returns the value as text that Set accepts.
	Get   func(*Spec) string
	parse func(*Spec, string) error
	split func(string) []string
}

// Help says in a line what the field is for.
func (f Field) Help() string { return strings.ReplaceAll(f.Usage, "`", "") }

// Set changes the value, or returns an error from Errorf and leaves it as it was.
func (f Field) Set(s *Spec, value string) error {
	if err := f.parse(s, strings.TrimSpace(value)); err != nil {
		return Errorf(f.Name, "%w", err)
	}
	return nil
}

// Errorf returns an error of the kind Invalid, in one field.
func Errorf(field, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	return fieldError{&fleet.Error{Kind: fleet.Invalid, Field: field, Message: field + ": " + cause.Error()}, cause}
}

// fieldError keeps its cause for this side of a wire, so that an interrupt is still seen to be one.
type fieldError struct {
	plain *fleet.Error
	cause error
}

func (e fieldError) Error() string   { return e.plain.Message }
func (e fieldError) Unwrap() []error { return []error{e.plain, e.cause} }

func (f Field) basic() Field     { f.Basic = true; return f }
func (f Field) notInFile() Field { f.NotInFile = true; return f }
func (f Field) perStep() Field   { f.PerStep = true; return f }

// bind makes a field of the value at a place in a Spec.
func bind[T any](
	name, usage string, kind Kind, at func(*Spec) *T, format func(T) string, parse func(string) (T, error),
) Field {
	return Field{
		Name: name, Usage: usage, Kind: kind,
		Get: func(s *Spec) string { return format(*at(s)) },
		parse: func(s *Spec, text string) error {
			value, err := parse(text)
			if err == nil {
				*at(s) = value
			}
			return err
		},
	}
}

func text(name, usage string, at func(*Spec) *string) Field {
	return bind(name, usage, Text, at, func(v string) string { return v },
		func(v string) (string, error) { return strings.ReplaceAll(v, "\r\n", "\n"), nil })
}

func prose(name, usage string, at func(*Spec) *string) Field {
	field := text(name, usage, at)
	field.Kind = Prose
	return field
}

func number(name, usage string, least, most int, at func(*Spec) *int) Field {
	return bind(name, usage, Number, at, strconv.Itoa, func(v string) (int, error) {
		if least == 0 && (v == "" || strings.EqualFold(v, "none")) {
			return 0, nil
		}
		n, err := strconv.Atoi(v)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", v, least, most)
		}
		return n, nil
	})
}

func toggle(name, usage string, at func(*Spec) *bool) Field {
	return bind(name, usage, Toggle, at, strconv.FormatBool, func(v string) (bool, error) {
		on, err := strconv.ParseBool(v)
		if err != nil {
			return false, fmt.Errorf("%q is neither true nor false", v)
		}
		return on, nil
	})
}

func dollars(name, usage string, at func(*Spec) *float64) Field {
	format := func(usd float64) string {
		if usd == 0 {
			return "none"
		}
		return strconv.FormatFloat(usd, 'f', -1, 64)
	}
	return bind(name, usage, Number, at, format, func(v string) (float64, error) {
		if strings.EqualFold(v, "none") {
			return 0, nil
		}
		usd, ok := fleet.ParseUSD(v)
		if !ok || usd == 0 {
			return 0, fmt.Errorf("%q is not an amount above zero; write dollars as in 2.50, or none for no limit", v)
		}
		return usd, nil
	})
}

func timeout() Field {
	format := func(d time.Duration) string {
		switch {
		case d == 0:
			return "none"
		case d%time.Minute == 0:
			return fmt.Sprintf("%dm", d/time.Minute)
		}
		return d.String()
	}
	at := func(s *Spec) *time.Duration { return &s.Timeout }
	return bind("timeout", "limit on one item's `time`, as in 90s or 30m, or none", Text, at,
		format, func(v string) (time.Duration, error) {
			if strings.EqualFold(v, "none") {
				return 0, nil
			}
			d, err := time.ParseDuration(v)
			if err != nil || d <= 0 {
				return 0, fmt.Errorf("%q is not a length of time; give its unit, as in 90s, 30m or 2h, or write none",
					v)
			}
			return d, nil
		})
}

func preset() Field {
	choices := []string{string(ReadOnly), string(Test), string(Edit)}
	at := func(s *Spec) *Preset { return &s.Preset }
	field := bind("preset", "the `set` of tools that workers get: read-only, test or edit", Choice, at,
		func(p Preset) string { return string(p) },
		func(v string) (Preset, error) {
			if !slices.Contains(choices, strings.ToLower(v)) {
				return "", errors.New(strconv.Quote(v) + " is not one of " + strings.Join(choices, ", "))
			}
			return Preset(strings.ToLower(v)), nil
		})
	field.Choices = choices
	return field
}

func sandbox() Field {
	choices := []string{"on", "off"}
	format := func(off bool) string {
		if off {
			return "off"
		}
		return "on"
	}
	at := func(s *Spec) *bool { return &s.NoSandbox }
	field := bind("sandbox", "`on` holds workers' commands in Claude Code's sandbox; "+
		"off lets them reach all that you can", Choice, at, format,
		func(v string) (bool, error) {
			if !slices.Contains(choices, strings.ToLower(v)) {
				return false, fmt.Errorf("%q is neither on nor off", v)
			}
			return strings.EqualFold(v, "off"), nil
		})
	field.Choices = choices
	return field
}

func list(name, usage, separator string, split func(string) []string, at func(*Spec) *[]string) Field {
	field := bind(name, usage, List, at, func(v []string) string { return strings.Join(v, separator) },
		func(v string) ([]string, error) { return split(v), nil })
	field.Separator = separator
	field.split = split
	return field
}

func splitOn(text string, separates func(rune) bool) []string {
	var values []string
	for value := range strings.FieldsFuncSeq(text, separates) {
		value = strings.TrimSpace(value)
		if value != "" {
			values = append(values, value)
		}
	}
	return values
}

func splitLines(text string) []string {
	return splitOn(text, func(r rune) bool { return r == '\n' })
}

func splitNames(text string) []string {
	return splitOn(text, func(r rune) bool { return r == '\n' || r == ',' })
}

func splitCommands(text string) []string {
	return splitOn(text, func(r rune) bool { return r == '\n' || r == ';' })
}

// splitTools splits at commas and spaces, except inside a rule such as Bash(git push *).
func splitTools(text string) []string {
	depth := 0
	return splitLines(strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth <= 0 && (r == ',' || r == ' '):
			return '\n'
		}
		return r
	}, text))
}

// HostField chooses among some machines. It is only a row of the form, since the command line has --host.
func HostField(machines []string) Field {
	field := Field{Name: "host", Usage: "the machine to run on, whose paths all these are", Kind: Choice, Basic: true}
	for _, name := range machines {
		field.Choices = append(field.Choices, fleet.HostLabel(name))
	}
	field.Get = func(s *Spec) string { return fleet.HostLabel(s.Host) }
	field.parse = func(s *Spec, value string) error {
		s.Host = machines[max(0, slices.Index(field.Choices, value))]
		return nil
	}
	return field
}
