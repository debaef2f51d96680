package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

const stepKey = "step"

// ParseTOML reads a spec from the text of a file. What the file leaves out has its default.
func ParseTOML(text string) (Spec, error) {
	var top table
	meta, err := toml.Decode(text, &top)
	if err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return Spec{}, fmt.Errorf("line %d: %s", syntax.Position.Line, syntax.Message)
		}
		return Spec{}, err
	}
	var steps []table
	for key, value := range top {
		if strings.EqualFold(key, stepKey) || strings.EqualFold(key, stepKey+"s") {
			if steps != nil || meta.PrimitiveDecode(value, &steps) != nil {
				return Spec{}, errors.New("start each step with the line [[step]]")
			}
			delete(top, key)
		}
	}
	s := Default()
	if err := top.fill(&s, &meta, false); err != nil {
		return Spec{}, err
	}
	for i, keys := range steps {
		var step Spec
		if err := keys.fill(&step, &meta, true); err != nil {
			return Spec{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		s.Steps = append(s.Steps, step.Step)
	}
	return s, nil
}

type table map[string]toml.Primitive

func (t table) fill(s *Spec, meta *toml.MetaData, inStep bool) error {
	var seen []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		field, err := Lookup(key)
		if err != nil {
			return err
		}
		var value tomlValue
		switch err := meta.PrimitiveDecode(t[key], &value); {
		case slices.Contains(seen, field.Name):
			return Errorf(field.Name, "it is given twice; remove one")
		case field.NotInFile:
			return Errorf(field.Name, "a file cannot give it; use --%s on the command line", field.Name)
		case inStep && !field.PerStep:
			return Errorf(field.Name, "it is for the whole sweep; move it above the first [[step]]")
		case err != nil || (value.isList && field.Kind != List):
			return Errorf(field.Name, "it takes one plain value: %s", field.Help())
		}
		seen = append(seen, field.Name)
		if err := field.Set(s, strings.Join(value.texts, "\n")); err != nil {
			return err
		}
	}
	return nil
}

// tomlValue is a value or a list of values, as text.
type tomlValue struct {
	texts  []string
	isList bool
}

// UnmarshalTOML implements toml.Unmarshaler.
func (v *tomlValue) UnmarshalTOML(data any) error {
	switch data := data.(type) {
	case string, bool, int64, float64:
		v.texts = append(v.texts, fmt.Sprint(data))
	case []any:
		v.isList = true
		for _, element := range data {
			if err := v.UnmarshalTOML(element); err != nil {
				return err
			}
		}
	default:
		return errors.ErrUnsupported
	}
	return nil
}

// TOML writes the spec as a file that ParseTOML reads back, leaving out the defaults.
func (s Spec) TOML() string {
	var out strings.Builder
	write := func(s, base Spec) {
		for _, field := range Fields() {
			if value := field.Get(&s); value != field.Get(&base) && !field.NotInFile {
				fmt.Fprintf(&out, "%s = %s\n", field.Name, field.literal(value))
			}
		}
	}
	write(s, Default())
	for _, step := range s.Steps {
		out.WriteString("\n[[" + stepKey + "]]\n")
		write(Spec{Step: step}, Spec{})
	}
	return out.String()
}

func (f Field) literal(value string) string {
	if _, err := strconv.ParseFloat(value, 64); f.Kind == Toggle || (f.Kind == Number && err == nil) {
		return value
	}
	var text []byte // strings always encode
	if f.Kind == List {
		text, _ = toml.Marshal(f.split(value))
	} else {
		text, _ = toml.Marshal(value)
	}
	return strings.TrimSpace(string(text))
}
