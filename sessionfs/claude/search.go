package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-faster/jx"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// Searcher finds a query's hits in transcripts. One goroutine at a time may use it.
type Searcher struct {
	text, file string // in lower case
	limit      int
	needle     *jsontext.Needle
}

// NewSearcher returns the searcher for a query.
func NewSearcher(query fleet.SearchQuery) *Searcher {
	s := &Searcher{text: folded(spaced(query.Text)), limit: query.Limit, needle: jsontext.NewNeedle(query.Text)}
	if query.File != "" {
		s.file = strings.ToLower(path.Clean(query.File))
		s.needle = jsontext.NewNeedle(path.Base(query.File))
	}
	return s
}

// In returns the latest hits in a transcript that Classify has described.
func (s *Searcher) In(ctx context.Context, file digest.File) (hits []fleet.Hit, err error) {
	fd, stamp, err := rawfile.OpenAt(rawfile.Anywhere, file.Path)
	if err != nil {
		return nil, err
	}
	defer fd.Close()
	start, found, err := s.firstCandidate(ctx, fd, stamp.Size)
	if !found {
		return nil, err
	}
	err = eachRecord(fd, start, stamp.Size, s.needle.MayBeIn, func(r *record, offset, _ int64) error {
		hits = append(hits, s.hitsIn(r, &file, offset)...)
		if s.limit > 0 && len(hits) > 2*s.limit {
			hits = slices.Delete(hits, 0, len(hits)-s.limit-1)
		}
		return ctx.Err()
	})
	if len(hits) > 0 {
		born := bornAt(fd, stamp.Size)
		for i := range hits {
			hits[i].Born = born
		}
	}
	return hits, err
}

// firstCandidate passes over what cannot hold a hit, which is most files whole, without looking for its lines.
func (s *Searcher) firstCandidate(
	ctx context.Context, fd rawfile.Descriptor, size int64,
) (lineStart int64, found bool, err error) {
	const overlap = fleet.LongestSearch + len(`\u0000`)
	chunk := rawfile.Chunks.Get().(*[rawfile.ChunkSize]byte)
	defer rawfile.Chunks.Put(chunk)
	for offset := int64(0); ctx.Err() == nil; offset += int64(len(chunk) - overlap) {
		n, err := fd.ReadAt(chunk[:min(int64(len(chunk)), size-offset)], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, false, err
		}
		if s.needle.MayBeIn(chunk[:n]) {
			lineStart, err = rawfile.LineStartBefore(fd, offset)
			return lineStart, err == nil, err
		}
		if n < len(chunk) {
			break
		}
	}
	return 0, false, ctx.Err()
}

// bornAt is the time of a file's first dated line. A fork begins with lines of its own, and then its copies.
func bornAt(fd rawfile.Descriptor, size int64) (born time.Time) {
	_ = eachRecord(fd, 0, size, nil, func(r *record, _, _ int64) error { // without it, any copy may stand for the rest
		if at := r.timestamp.Milli(); at != 0 {
			born = time.UnixMilli(at)
			if r.forked { // even its first line is a copy
				born = time.Now()
			}
			return rawfile.ErrStop
		}
		return nil
	})
	return born
}

func (s *Searcher) hitsIn(r *record, file *digest.File, offset int64) (hits []fleet.Hit) {
	if !r.kind.Is("user") && !r.kind.Is("assistant") {
		return nil
	}
	for i := range r.blocks {
		hit, found := s.match(r, &r.blocks[i])
		if !found {
			continue
		}
		hit.SessionID = cmp.Or(file.SessionID, r.sessionID.Text(jsontext.LabelLimit))
		if hit.AgentID = file.AgentID; r.sidechain {
			hit.AgentID = cmp.Or(hit.AgentID, r.agentID.Text(jsontext.LabelLimit))
		}
		hit.Thread = fleet.Ref{ID: cmp.Or(hit.AgentID, hit.SessionID)}
		if len(hit.Thread.ID) < fleet.UniqueIDLength && hit.AgentID != "" {
			hit.Thread.Session = hit.SessionID
		}
		if at := r.timestamp.Milli(); at != 0 {
			hit.At = time.UnixMilli(at)
		}
		hit.Folder = r.cwd.Text(jsontext.PromptLimit)
		hit.Place = fleet.Place{File: file.Path, Offset: offset}
		hit.Entry = fmt.Sprint(cmp.Or(r.uuid.Text(jsontext.LabelLimit), fmt.Sprint(hit.Place)), " ", i)
		hits = append(hits, hit)
	}
	return hits
}

func (s *Searcher) match(r *record, b *block) (hit fleet.Hit, found bool) {
	var texts []string
	switch {
	case b.kind.Is("tool_use"):
		hit.Kind = fleet.EntryToolCall
		hit.Tool = b.name.Text(jsontext.LabelLimit)
		if s.file != "" && !s.isTheFile(fileOf(b), r.cwd.Text(jsontext.PromptLimit)) {
			return hit, false
		}
		texts = append([]string{hit.Tool + " " + mainArgument(b.input).Text(len(b.input))}, stringsIn(b.input)...)
	case s.file != "", b.kind.Is("tool_result"), b.kind.Is("thinking"):
		return hit, false
	default:
		entry := r.entryOf(b)
		if hit.Kind = entry.Kind; entry.Kind == fleet.EntryNotice {
			return hit, false
		}
		texts = []string{entry.Text}
		if len(b.text) > entryLimit {
			texts = []string{b.text.Text(len(b.text))}
		}
	}
	for _, text := range texts {
		if hit.Text, found = excerpt(text, s.text); found {
			break
		}
	}
	return hit, found
}

func (s *Searcher) isTheFile(called, cwd string) bool {
	if called == "" {
		return false
	} else if !path.IsAbs(called) {
		called = path.Join(cwd, called)
	}
	called = strings.ToLower(called)
	return called == s.file || strings.HasSuffix(called, "/"+s.file)
}

// fileOf is the file that a call reads or changes, or "".
func fileOf(call *block) (file string) {
	if tool := string(call.name); tool != "Read" && !ChangesAFile(tool) {
		return ""
	}
	_ = jsontext.FieldsOf(call.input, func(d *jx.Decoder, key []byte) error { // a damaged call names none
		if string(key) == "file_path" || string(key) == "notebook_path" {
			return jsontext.ReadString(d, &file)
		}
		return d.Skip()
	})
	return file
}

// stringsIn returns the values in some JSON that are texts or numbers, and none of its keys.
func stringsIn(raw jx.Raw) (texts []string) {
	var read func(d *jx.Decoder) error
	read = func(d *jx.Decoder) error {
		switch d.Next() {
		case jx.Object:
			return jsontext.Object(d, func(d *jx.Decoder, _ []byte) error { return read(d) })
		case jx.Array:
			return jsontext.Array(d, read)
		case jx.String:
			var text jsontext.String
			err := text.Read(d)
			texts = append(texts, text.Text(len(text)))
			return err
		case jx.Number:
			number, err := d.Num()
			texts = append(texts, number.String())
			return err
		default:
			return d.Skip()
		}
	}
	_ = read(jx.DecodeBytes(raw)) // what was read before a fault still counts
	return texts
}

// folded goes through upper case, since some letters have two lower cases.
func folded(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// spaced has one space for each run of spaces, tabs and line breaks.
func spaced(text string) string {
	inGap := false
	return strings.Map(func(r rune) rune {
		wasInGap := inGap
		if inGap = jsontext.IsGap(r); !inGap {
			return r
		} else if wasInGap {
			return -1
		}
		return ' '
	}, text)
}

// excerpt returns the first match of a folded text, with what is around it.
func excerpt(text, lower string) (string, bool) {
	const before, after = 30, 160
	text = spaced(text)
	all := folded(text)
	at := strings.Index(all, lower)
	if at < 0 {
		return "", false
	}
	if len(all) != len(text) { // some letters change their size with their case
		at = len(string([]rune(text)[:len([]rune(all[:at]))]))
	}
	from := max(0, at-before)
	to := min(len(text), at+len(lower)+after)
	part := strings.TrimSpace(strings.ToValidUTF8(text[from:to], ""))
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part, true
}
