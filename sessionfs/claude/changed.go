package claude

import (
	"bytes"
	"context"
	"slices"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
	"fleettop/internal/lists"
)

// changesWindow is how much of a conversation's end is read for the files that it changed.
const changesWindow = 256 << 20

// FilesChanged returns the files on which the thread's edits succeeded, from the folder that it worked in.
func (c *Conversation) FilesChanged(ctx context.Context) (files []string, err error) {
	edits := map[string]string{} // by the id of a call that has no result yet
	keep := func(line []byte) bool { return len(edits) > 0 || bytes.Contains(line, []byte(`_path"`)) }
	err = c.visit(max(0, c.size-changesWindow), false, keep, func(r *record, _, _ int64) error {
		for i := range r.blocks {
			b := &r.blocks[i]
			if b.kind.Is("tool_use") && ChangesAFile(string(b.name)) {
				edits[string(b.id)] = fleet.RelativeTo(r.cwd.Text(jsontext.PromptLimit), fileOf(b))
			} else if file, awaited := edits[string(b.id)]; awaited && b.kind.Is("tool_result") {
				delete(edits, string(b.id))
				if !b.isError {
					files = lists.AddNew(files, file)
				}
			}
		}
		return ctx.Err()
	})
	slices.Sort(files)
	return files, err
}
