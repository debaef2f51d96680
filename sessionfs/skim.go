package sessionfs

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"
)

// Most bytes are in records, and ends of records, that add nothing to a digest. Skimming leaves
// a line as soon as that is known, whatever the order of its keys.

// skimmer is the digest's say in what can be left unread.
type skimmer interface {
	needsEveryRecord() bool
	answersPlainCall(*record) bool
}

type skimmed uint8

const (
	readOn skimmed = iota
	ofNoUse
	enoughRead
)

// matters reports whether a digest takes anything from a type of record.
func matters(kind []byte) bool {
	switch string(kind) {
	case "user", "assistant", "attachment", "system", "queue-operation", "cost-state", "custom-title", "ai-title", "relocated":
		return true
	}
	return false
}

// skim decides, before the value of key is read, whether to go on.
func (r *record) skim(d *jx.Decoder, key []byte, digest skimmer) skimmed {
	switch {
	case r.kind == nil || digest.needsEveryRecord():
	case r.kind.is("user"):
		// A tool's result is written twice, and only a spawn's is needed the second time.
		if string(key) == "toolUseResult" && r.timestamp != nil && digest.answersPlainCall(r) {
			return enoughRead
		}
	case r.kind.is("progress"):
		// Other kinds of progress are the only sign of life during a long command.
		if string(key) == "data" && beginsWithType(d, "hook_progress") {
			return ofNoUse
		}
	case !matters(r.kind):
		return ofNoUse
	}
	return readOn
}

// beginsWithType looks ahead at the first field of an object.
func beginsWithType(d *jx.Decoder, want string) (found bool) {
	_ = d.Capture(func(d *jx.Decoder) error {
		var kind literal
		fields, err := d.ObjIter()
		found = err == nil && fields.Next() && string(fields.Key()) == "type" && kind.read(d) == nil && kind.is(want)
		return nil
	})
	return found
}

func (g *digester) needsEveryRecord() bool { return g.Born == 0 || g.InlineThreads() != nil }

func (g *digester) answersPlainCall(r *record) bool {
	if len(r.blocks) != 1 {
		return false
	}
	id := xxhash.Sum64(r.blocks[0].id)
	return slices.ContainsFunc(g.Pending(), func(call Call) bool { return call.ID == id && !IsSpawnTool(call.Tool) })
}

// isOneRecord reports, without parsing it, that a line ends as a record does and that no second
// one starts in it. In a string a quote is escaped, so a brace before a key opens an object; that
// is a nested one if it stands where a value can and does not begin as a record does.
func isOneRecord(line []byte) bool {
	if line = bytes.TrimSuffix(line, []byte("\r")); line[len(line)-1] != '}' {
		return false
	}
	for rest := nextObject(line[1:]); rest != nil; rest = nextObject(rest[1:]) {
		before := bytes.TrimRight(line[:len(line)-len(rest)], " ")
		key, after, _ := literal(rest[:min(len(rest), 64)]).between(`"`, `"`)
		kind, _, _ := after.between(`"`, `"`)
		beginsAsRecord := key.is("parentUuid") || key.is("isSidechain") || key.is("type") && matters(kind)
		if last := before[len(before)-1]; beginsAsRecord || last != ':' && last != ',' && last != '[' {
			return false
		}
	}
	return true
}
