package claude

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// Most bytes are in records, and ends of records, that add nothing to a digest. Skimming leaves
// a line as soon as that is known, whatever the order of its keys.

// skimmer is the digest's say in what can be left unread.
type skimmer interface {
	needsEveryRecord() bool
	awaitsPlainCall(id jsontext.String) bool
}

// longResult is the length from which a tool's result is left unread.
const longResult = 2500

type skimmed uint8

const (
	readOn skimmed = iota
	ofNoUse
	enoughRead
)

// matters reports whether a digest takes anything from a type of record.
func matters(kind []byte) bool {
	switch string(kind) {
	case "user", "assistant", "attachment", "system", "queue-operation", "cost-state", "custom-title", "ai-title",
		"relocated":
		return true
	}
	return false
}

func attachmentMatters(kind jsontext.String) bool {
	switch string(kind) {
	case "hook_stopped_continuation", "queued_command", "task_status", "ultra_effort_enter", "ultra_effort_exit",
		"budget_usd", "model_call":
		return true
	}
	return false
}

// skim decides, before the value of key is read, whether to go on.
func (r *record) skim(d *jx.Decoder, key []byte, digester skimmer) skimmed {
	switch {
	case string(key) == "attachment":
		if kind := firstType(d); kind != nil && !attachmentMatters(kind) && !digester.needsEveryRecord() {
			return ofNoUse
		}
	case r.kind == nil, r.kind.Is("assistant"):
	case r.kind.Is("user") && string(key) == "message":
		// Nothing in a long result matters but that it came: a stop, a refusal and an interruption are short.
		if r.long && !digester.needsEveryRecord() {
			if id := firstResultID(d); id != nil && digester.awaitsPlainCall(id) {
				r.blocks = append(r.blocks, block{kind: resultKind, id: id})
				return enoughRead
			}
		}
	case r.kind.Is("user"):
		// A tool's result is written twice, and only a spawn's is needed the second time.
		if r.timestamp != nil && !digester.needsEveryRecord() && len(r.blocks) == 1 &&
			digester.awaitsPlainCall(r.blocks[0].id) {
			return enoughRead
		}
	case r.kind.Is("progress"):
		// Other kinds of progress are the only sign of life during a long command.
		if string(key) == "data" && firstType(d).Is("hook_progress") && !digester.needsEveryRecord() {
			return ofNoUse
		}
	case !matters(r.kind) && !digester.needsEveryRecord():
		return ofNoUse
	}
	return readOn
}

// firstType looks ahead at an object, and returns its type if that is its first field.
func firstType(d *jx.Decoder) (kind jsontext.String) {
	_ = d.Capture(func(d *jx.Decoder) error {
		kind = firstField(d, "type")
		return nil
	})
	return kind
}

var resultKind = jsontext.String("tool_result")

// firstResultID looks ahead at a message, and returns the call that its first block answers if
// that is the block's first field.
func firstResultID(d *jx.Decoder) (id jsontext.String) {
	_ = d.Capture(func(d *jx.Decoder) error {
		message, err := d.ObjIter()
		for err == nil && message.Next() && string(message.Key()) != "content" {
			err = d.Skip()
		}
		if err != nil || d.Next() != jx.Array {
			return nil
		}
		if blocks, err := d.ArrIter(); err != nil || !blocks.Next() {
			return nil
		}
		id = firstField(d, "tool_use_id")
		return nil
	})
	return id
}

func firstField(d *jx.Decoder, key string) (value jsontext.String) {
	if fields, err := d.ObjIter(); err == nil && fields.Next() && string(fields.Key()) == key {
		_ = value.Read(d)
	}
	return value
}

func (g *digester) needsEveryRecord() bool { return g.Born == 0 || g.InlineThreads() != nil }

func (g *digester) awaitsPlainCall(callID jsontext.String) bool {
	id := xxhash.Sum64(callID)
	return slices.ContainsFunc(g.Pending(), func(call digest.Call) bool {
		return call.ID == id && !digest.IsSpawnTool(call.Tool)
	})
}

// isOneRecord reports, without parsing it, that a line ends as a record does and that no second
// one starts in it. In a string a quote is escaped, so a brace before a key opens an object; that
// is a nested one if it stands where a value can and does not begin as a record does.
func isOneRecord(line []byte) bool {
	line = bytes.TrimSpace(line)
	if line[len(line)-1] != '}' {
		return false
	}
	for rest := nextObject(line[1:]); rest != nil; rest = nextObject(rest[1:]) {
		before := bytes.TrimRight(line[:len(line)-len(rest)], " ")
		last := before[len(before)-1]
		if last != ':' && last != ',' && last != '[' || beginsAsRecord(rest, last == ',') {
			return false
		}
	}
	return true
}

// beginsAsRecord also holds of a tool's result that follows another block, which must not be skimmed over.
func beginsAsRecord(object []byte, followsBlock bool) bool {
	key := jsontext.String(bytes.TrimLeft(object[1:], " "))
	if !key.HasPrefix(`"type"`) {
		return key.HasPrefix(`"parentUuid"`) || key.HasPrefix(`"isSidechain"`) ||
			followsBlock && key.HasPrefix(`"tool_use_id"`)
	}
	value := key[len(`"type"`):]
	value = value[bytes.IndexByte(value, '"')+1:]
	value = value[:max(bytes.IndexByte(value, '"'), 0)]
	return matters(value) || followsBlock && value.Is("tool_result")
}
