package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/remote"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/safetext"
)

// SearchCommand is `fleettop search`.
func SearchCommand(a *app.App) *cobra.Command {
	var search fleet.Search
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "search [TEXT]",
		Short: "Find prompts, replies and tool calls in all sessions",
		Long: "Find a text, in any letter case, in the prompts, replies and tool calls of all sessions, " +
			"newest first.\n" +
			"With --file, find the calls that read or changed a file.",
		Example: "  fleettop search 'rate limit'\n  fleettop search --file cart.py",
		RunE: func(cmd *cobra.Command, words []string) error {
			query := &search.Query
			query.Text = strings.Join(words, " ")
			if strings.TrimSpace(query.Text+query.File) == "" || query.Limit < 0 {
				return app.WrongUsage("give a text to find or a --file, and a --limit that is not below 0")
			}
			if strings.HasPrefix(query.File, "../") {
				query.File, _ = filepath.Abs(query.File) // without a working folder, it finds nothing
			}
			e, err := a.Open(cmd.Context())
			if err != nil {
				return err
			}
			for _, root := range e.Local.Options().CheckRoots() {
				if root.Error != "" && (e.Hosts == nil || !remote.IsNeedless(root)) {
					search.Unread = append(search.Unread, root.Path+": "+root.Error)
				}
			}
			for !search.Done {
				page, err := e.Search(cmd.Context(), *query)
				if err != nil {
					return err
				}
				search.Add(page)
			}
			return errors.Join(printHits(&search, asJSON), unread(&search))
		},
	}
	cmd.Flags().StringVar(&search.Query.File, "file", "", "a file's `path`, or the end of it")
	cmd.Flags().IntVar(&search.Query.Limit, "limit", 100, "list at most `N` hits, or all for 0")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printHits(search *fleet.Search, asJSON bool) error {
	if asJSON {
		return output.JSON(os.Stdout, schema.NewHits(search), app.IsTerminal(os.Stdout))
	}
	if len(search.Hits) == 0 {
		fmt.Fprintln(os.Stderr, "Nothing was found.")
		return nil
	}
	t := output.Table{Align: "lllll"}
	t.Add("WHEN", "ID", "PROJECT", "IN", "TEXT")
	for _, hit := range search.Hits {
		id := fleet.Ref{Origin: hit.Thread.Origin, ID: cmp.Or(hit.AgentID, hit.SessionID)}.Short()
		t.Add(hit.At.Local().Format("2006-01-02 15:04"), id, filepath.Base(hit.Folder), hit.Where(), hit.Text)
	}
	if search.More {
		defer fmt.Fprintln(os.Stderr, "There may be older hits; --limit 0 lists all.")
	}
	return t.Print(os.Stdout)
}

func unread(search *fleet.Search) error {
	if len(search.Unread) == 0 {
		return nil
	}
	return fmt.Errorf("%d could not be searched, such as %s", len(search.Unread), safetext.Line(search.Unread[0]))
}
