package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// Conversation is one thread's transcripts, open for reading by offset.
type Conversation struct {
	parts []part
	size  int64
}

// part is one file of a conversation. Cursors run on from one part into the next.
type part struct {
	path       string
	fd         rawfile.Descriptor
	base, size int64
	owns       func(*record) bool
}

// OpenConversation opens the files of the thread with the given id, oldest first.
func OpenConversation(paths []string, id string, isAgent bool) (*Conversation, error) {
	c := &Conversation{}
	for _, path := range paths {
		fd, stamp, err := rawfile.OpenAt(rawfile.Anywhere, path)
		if err != nil {
			c.Close()
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
		// A line still being written is not yet part of it.
		size, _ := rawfile.LineStartBefore(fd, stamp.Size)
		p := part{path: path, fd: fd, base: c.size, size: size, owns: func(r *record) bool {
			return isAgent || !r.sidechain
		}}
		if isAgent && !strings.HasSuffix(path, "/agent-"+id+".jsonl") {
			p.owns = inlineRecords(fd, stamp, id)
		}
		c.parts = append(c.parts, p)
		c.size = c.size + size
	}
	return c, nil
}

// inlineRecords picks out an agent that was written into its session's file.
func inlineRecords(fd rawfile.Descriptor, stamp rawfile.Stamp, id string) func(*record) bool {
	file := digest.File{Kind: digest.MainFile, Stamp: stamp}
	_ = readTranscript(&file, fd, nil, Thorough) // what was read before a failure still counts
	return func(r *record) bool {
		index, chained := file.Transcript.Session.InlineOf[xxhash.Sum64(r.uuid)]
		return r.sidechain && (r.agentID.Is(id) || chained && file.Transcript.Session.Inline[index].InlineID == id)
	}
}

// Close releases the files.
func (c *Conversation) Close() {
	for _, p := range c.parts {
		p.fd.Close()
	}
}

// Read returns the page that a query asks for. A search that finds nothing gives no entries.
func (c *Conversation) Read(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	cursor := query.Cursor
	if at := slices.IndexFunc(c.parts, func(p part) bool { return p.path == query.From.File }); at >= 0 {
		cursor = c.parts[at].base + query.From.Offset
	}
	if cursor < 0 || cursor > c.size {
		cursor = c.size
	}
	if query.Search != "" {
		found, err := c.search(ctx, cursor, query)
		if err != nil || found < 0 {
			return fleet.TranscriptPage{Start: cursor, End: cursor}, err
		}
		cursor = found
	}
	pager := pager{query: query, far: cursor}
	if err := c.visit(cursor, query.Backward, nil, pager.add); err != nil {
		return fleet.TranscriptPage{}, err
	}
	if !query.Backward {
		if !pager.full {
			pager.far = c.size
		}
		return fleet.TranscriptPage{Entries: slices.Concat(pager.lines...), Start: cursor, End: pager.far}, nil
	}
	if !pager.full {
		pager.far = 0
	}
	slices.Reverse(pager.lines)
	return fleet.TranscriptPage{Entries: slices.Concat(pager.lines...), Start: pager.far, End: cursor}, nil
}

// visit passes the thread's records to use, going away from the cursor.
func (c *Conversation) visit(cursor int64, backward bool, keep func([]byte) bool, use recordReader) error {
	parts := slices.Clone(c.parts)
	if backward {
		slices.Reverse(parts)
	}
	for _, p := range parts {
		own := func(r *record, start, end int64) error {
			if !p.owns(r) {
				return nil
			}
			return use(r, p.base+start, p.base+end)
		}
		var err error
		if from := min(max(cursor-p.base, 0), p.size); backward {
			err = eachRecordBackward(p.fd, from, keep, own)
		} else {
			err = eachRecord(p.fd, from, p.size, keep, own)
		}
		if err != nil {
			return unlessStopped(err)
		}
	}
	return nil
}

// search returns the cursor from which a page begins with the nearest match, or -1.
func (c *Conversation) search(ctx context.Context, cursor int64, query fleet.TranscriptQuery) (int64, error) {
	needle := strings.ToLower(query.Search)
	written := jsontext.NewNeedle(query.Search)
	mayHold := func(line []byte) bool { return ctx.Err() != nil || written.MayBeIn(line) }
	holds := func(entry fleet.Entry) bool {
		return strings.Contains(strings.ToLower(entry.Tool+" "+entry.Text), needle)
	}

	found := int64(-1)
	err := c.visit(cursor, query.Backward, mayHold, func(r *record, start, end int64) error {
		if !slices.ContainsFunc(r.entries(), holds) {
			return ctx.Err()
		}
		found = start
		if query.Backward {
			found = end
		}
		return rawfile.ErrStop
	})
	return found, err
}

// pager gathers a page, whose edge away from the cursor is far.
type pager struct {
	query fleet.TranscriptQuery
	lines [][]fleet.Entry
	count int
	far   int64
	full  bool
}

func (p *pager) add(r *record, start, end int64) error {
	far := end
	if p.query.Backward {
		far = start
	}
	// The records of one line stay together, since a cursor cannot point between them.
	p.full = p.count >= max(p.query.Limit, 1) && far != p.far
	if p.full {
		return rawfile.ErrStop
	}
	entries := r.entries()
	p.lines = append(p.lines, entries)
	p.count = p.count + len(entries)
	p.far = far
	return nil
}

// ToolsAllowed returns the tools that the thread's first message says it may use, if it says.
func (c *Conversation) ToolsAllowed() []string {
	var tools []string
	_ = c.visit(0, false, nil, func(r *record, _, _ int64) error {
		if !r.kind.Is("user") {
			return nil
		}
		_ = jsontext.FieldsOf(r.toolLimits, func(d *jx.Decoder, key []byte) error {
			prefix := ""
			if string(key) == "disallowedTools" {
				prefix = "not "
			} else if string(key) != "tools" {
				return d.Skip()
			}
			return jsontext.Array(d, func(d *jx.Decoder) error {
				var name string
				err := jsontext.ReadString(d, &name)
				if name == "*" {
					name = "all"
				}
				tools = append(tools, prefix+name)
				return err
			})
		})
		return rawfile.ErrStop
	})
	return tools
}
