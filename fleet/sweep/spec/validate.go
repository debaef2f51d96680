package spec

import (
	"fmt"
	"slices"
	"strings"
)

// itemSources are the fields of which exactly one gives the items.
func itemSources() []string { return []string{"glob", "items-from", "items-command", "items", "plan"} }

// Validate finds the faults that need no look at the disk. Its error names the field.
func (s Spec) Validate() error {
	var sources []string
	for _, field := range Fields() {
		value := field.Get(&s)
		if err := field.Set(&Spec{}, value); err != nil {
			return err
		}
		if value != "" && slices.Contains(itemSources(), field.Name) {
			sources = append(sources, field.Name)
		}
	}
	switch {
	case len(sources) == 0:
		return Errorf("glob", "the sweep has no items; give one of %s", strings.Join(itemSources(), ", "))
	case len(sources) > 1:
		return Errorf(sources[1], "the items already come from %s; give only one of them", sources[0])
	case len(s.Steps) > 0 && s.Prompt+s.PromptFile != "":
		return Errorf("prompt", "with [[step]], each step has its own prompt; remove the one outside them")
	}
	edits := false
	for i, step := range s.Chain() {
		edits = edits || step.Preset == Edit
		if err := step.validate(s.Depth); err != nil {
			return s.InStep(i, err)
		}
	}
	if s.Null && !s.HasList() {
		return Errorf("null", "it is for a list from items-from or items-command; remove it")
	}
	for _, command := range [][2]string{{"setup", s.Setup}, {"verify", s.Verify}} {
		if command[1] != "" && !edits {
			return Errorf(command[0], "it runs in an edit item's worktree; set preset to edit, or remove it")
		}
	}
	for _, prompt := range [][2]string{{"plan", s.Planner}, {"reduce", s.Reduce}} {
		if _, err := checkMarks(prompt[1], nil); err != nil {
			return Errorf(prompt[0], "%w", err)
		}
	}
	if s.HasList() { // its columns are not known yet
		return nil
	}
	return s.CheckPlaceholders(nil)
}

// HasList reports whether the items come from a file or a command.
func (s Spec) HasList() bool { return s.ItemsFrom+s.ItemsCommand != "" }

// CheckPlaceholders refuses a prompt or a command with a placeholder that items with these columns would not fill.
func (s Spec) CheckPlaceholders(columns []string) error {
	for i, step := range s.Chain() {
		if err := CheckPrompt(step.Prompt, i == 0, columns); err != nil && step.Prompt != "" {
			return s.InStep(i, err)
		}
	}
	if err := CheckCommand(s.Setup, columns); err != nil {
		return Errorf("setup", "%w", err)
	}
	if err := CheckCommand(s.Verify, columns); err != nil {
		return Errorf("verify", "%w", err)
	}
	return nil
}

// InStep says which step an error is about, if there are several.
func (s Spec) InStep(index int, err error) error {
	if len(s.Steps) == 0 {
		return err
	}
	return fmt.Errorf("step %d: %w", index+1, err)
}

func (s Step) validate(depth int) error {
	switch {
	case s.Prompt == "" && s.PromptFile == "":
		return Errorf("prompt", "it is missing; say what each worker is to do with {item}")
	case s.Prompt != "" && s.PromptFile != "":
		return Errorf("prompt-file", "there is a prompt too; give only one of them")
	case s.Count && s.Schema != "":
		return Errorf("schema", "count is a schema too; give only one of them")
	case strings.Contains(strings.Join(s.AllowCommands, " "), itemMark):
		return Errorf("allow-command", "a command is allowed with any arguments; leave {item} out")
	}
	_, err := s.Grant(depth)
	return err
}

// Override sets a field as a flag does over a file: a source of items, or of the prompt,
// replaces the file's.
func (s *Spec) Override(from *Spec, names []string) error {
	for _, alternatives := range [][]string{itemSources(), {"prompt", "prompt-file"}} {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(alternatives, name) }) {
			names = append(slices.Clone(names), alternatives...)
		}
	}
	for _, field := range Fields() {
		if slices.Contains(names, field.Name) {
			if err := field.Set(s, field.Get(from)); err != nil {
				return err
			}
		}
	}
	return nil
}
