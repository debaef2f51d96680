package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"fleettop/ui"
)

func writeShare(root *cobra.Command, dir, version string) error {
	for path, generate := range map[string]func(io.Writer) error{
		"bash-completion/completions/fleettop":    func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"fish/vendor_completions.d/fleettop.fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"zsh/site-functions/_fleettop":            root.GenZshCompletion,
	} {
		var script strings.Builder
		if err := generate(&script); err != nil {
			return err
		}
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(script.String()), 0o644); err != nil {
			return err
		}
	}

	man := filepath.Join(dir, "man", "man1")
	if err := os.MkdirAll(man, 0o755); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	root.Long += "\n\n# KEYS\n"
	for _, group := range ui.Keys() {
		root.Long += "\n### " + group.Title + "\n"
		for _, key := range group.Keys {
			root.Long += "\n" + keyCodes(key) + "\n: " + key.Help + "\n"
		}
	}
	return doc.GenManTree(root,
		&doc.GenManHeader{Section: "1", Source: "fleettop " + version, Manual: "fleettop manual"}, man)
}
