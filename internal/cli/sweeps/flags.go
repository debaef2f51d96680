package sweeps

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// specFlags are flags made from the fields of a spec.
type specFlags struct {
	spec  spec.Spec
	given []string
}

// addSpecFlags adds the named fields as flags, or all if none is named.
func addSpecFlags(cmd *cobra.Command, defaults spec.Spec, names ...string) *specFlags {
	flags := &specFlags{spec: defaults}
	cmd.Flags().SortFlags = false
	for _, field := range spec.Fields() {
		if len(names) > 0 && !slices.Contains(names, field.Name) {
			continue
		}
		flag := cmd.Flags().VarPF(specFlag{flags, field}, field.Name, "", field.Usage)
		if flag.DefValue == field.Get(&spec.Spec{}) {
			flag.DefValue = ""
		}
		switch field.Kind {
		case spec.Toggle:
			flag.NoOptDefVal = "true"
		case spec.List:
			flag.Usage += " (repeatable)"
		case spec.Choice:
			_ = cmd.RegisterFlagCompletionFunc(field.Name,
				cobra.FixedCompletions(field.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	return flags
}

// over sets the fields whose flags were given.
func (f *specFlags) over(s *spec.Spec) error { return s.Override(&f.spec, f.given) }

// addLimitFlags adds the settings that a sweep can be given anew when it goes on.
func addLimitFlags(cmd *cobra.Command) *specFlags {
	return addSpecFlags(cmd, spec.Spec{}, "budget", "item-budget", "max-turns", "wait-for-quota")
}

// overLimits returns the limits as the flags change them, or nil if none was given.
func (f *specFlags) overLimits(limits fleet.SweepLimits) (*fleet.SweepLimits, error) {
	if len(f.given) == 0 {
		return nil, nil
	}
	raised := spec.Spec{SweepLimits: limits}
	return &raised.SweepLimits, f.over(&raised)
}

type specFlag struct {
	*specFlags
	field spec.Field
}

func (f specFlag) String() string { return f.field.Get(&f.spec) }

func (f specFlag) Type() string {
	if f.field.Kind == spec.Toggle {
		return "bool"
	}
	return "string"
}

func (f specFlag) Set(value string) error {
	if again := slices.Contains(f.given, f.field.Name); again && f.field.Kind == spec.List {
		value = f.String() + f.field.Separator + value
	} else if again && f.field.Name == "glob" {
		return errors.New("it is given twice; join the patterns as in '{a,b}/*'")
	}
	f.given = append(f.given, f.field.Name)
	if err := f.field.Set(&f.spec, value); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), f.field.Name+": ")) // the flag's name is added again
	}
	return nil
}
