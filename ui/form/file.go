package form

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

func pathDialog(title, about, example string, submit func(path string) (tea.Cmd, error)) kit.Dialog {
	return &kit.LineDialog{
		Title:   title,
		Example: example,
		Above:   func(s kit.Scene) []draw.Line { return draw.Wrap(theme.Text, about, s.Width) },
		Submit:  func(text string) (tea.Cmd, error) { return submit(strings.TrimSpace(text)) },
	}
}

func (d *Draft) loadDialog(h kit.Host) kit.Dialog {
	load := func(path string) (tea.Cmd, error) {
		if path == "" {
			return nil, errors.New("name the file")
		}
		read := func(ctx context.Context) (spec.Spec, error) { return h.Launcher().LoadSpec(ctx, path) }
		return d.FillFrom(h, "Reading", read), nil
	}
	return pathDialog("Load a sweep", "The file's settings replace those in the form.", "path of a TOML file", load)
}

// FillFrom is Fill for a spec that has to be read first.
func (d *Draft) FillFrom(h kit.Host, label string, read kit.Work[spec.Spec]) tea.Cmd {
	return kit.Await(h, label, read, kit.OrSay(h, func(s spec.Spec) tea.Cmd { return d.Fill(h, s) }))
}

// SaveDialog asks where to save a spec.
func SaveDialog(h kit.Host, read kit.Work[spec.Spec]) kit.Dialog {
	save := func(path string) (tea.Cmd, error) {
		work := func(ctx context.Context) (string, error) {
			s, err := read(ctx)
			if err != nil {
				return "", err
			}
			return h.Launcher().SaveSpec(ctx, s, path)
		}
		return kit.Commit(h, "Saving", work, kit.OrSay(h, func(saved string) tea.Cmd {
			h.Say(kit.Done("Saved " + saved + ". Run it with: fleettop sweep run FILE"))
			return nil
		})), nil
	}
	const example = "path; the first free of sweep.toml, sweep-2.toml… if empty"
	return pathDialog("Save the sweep", "No file is overwritten.", example, save)
}
