// Package claude reads Claude Code's own formats: records, the registry of processes, settings and caps.
package claude

import (
	"cmp"

	"github.com/go-faster/jx"

	"fleettop/internal/jsontext"
)

// record is one JSON line, decoded only as far as fleettop needs it. It points into the line,
// and is reused for the next.
type record struct {
	recordFields
	long     bool // its line is
	blocks   []block
	advisors []usage
}

type recordFields struct {
	kind, subtype, operation jsontext.String
	uuid, parentUUID         jsontext.String
	sessionID, agentID       jsontext.String
	writerID                 jsontext.String // the first session of the process that wrote it
	timestamp, cwd, version  jsontext.String
	sidechain, meta, forked  bool
	apiError, compactSummary bool

	messageID, stopReason jsontext.String
	usage                 usage
	hasUsage              bool

	content    jsontext.String // of a queue operation or a system notice
	title      jsontext.String
	movedTo    jsontext.String
	teammate   jsontext.String
	label      jsontext.String
	phase      jsontext.String
	costUSD    float64
	costTokens int64
	toolLimits jx.Raw
	result     toolResult
	attachment attachment
}

// block is one part of a message's content.
type block struct {
	kind    jsontext.String
	id      jsontext.String // of a call, in the call and in its result
	name    jsontext.String
	text    jsontext.String
	input   jx.Raw
	content jx.Raw // of a result
	isError bool
}

// toolResult is the structured side of a tool's result.
type toolResult struct {
	status, agentID, runID, taskID, workflowName jsontext.String
}

type attachment struct {
	kind, taskID, status, prompt, message jsontext.String
	used, total                           float64
	sentModel                             jsontext.String
}

// decode reads a record. With a skimmer it may stop before the end, which it reports.
func (r *record) decode(d *jx.Decoder, skim skimmer) (skimmed, error) {
	r.recordFields = recordFields{}
	r.blocks = r.blocks[:0]
	r.advisors = r.advisors[:0]
	fields, err := d.ObjIter()
	for err == nil && fields.Next() {
		if skim != nil {
			if how := r.skim(d, fields.Key(), skim); how != readOn {
				return how, nil
			}
		}
		err = r.field(d, fields.Key())
	}
	return readOn, cmp.Or(err, fields.Err())
}

func (r *record) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		return r.kind.Read(d)
	case "subtype":
		return r.subtype.Read(d)
	case "operation":
		return r.operation.Read(d)
	case "uuid":
		return r.uuid.Read(d)
	case "parentUuid":
		return r.parentUUID.Read(d)
	case "sessionId":
		return r.sessionID.Read(d)
	case "session_id":
		return r.writerID.Read(d)
	case "agentId":
		return r.agentID.Read(d)
	case "timestamp":
		return r.timestamp.Read(d)
	case "cwd":
		return r.cwd.Read(d)
	case "version":
		return r.version.Read(d)
	case "isSidechain":
		return jsontext.ReadBool(d, &r.sidechain)
	case "isMeta":
		return jsontext.ReadBool(d, &r.meta)
	case "isApiErrorMessage":
		return jsontext.ReadBool(d, &r.apiError)
	case "isCompactSummary":
		return jsontext.ReadBool(d, &r.compactSummary)
	case "forkedFrom":
		r.forked = d.Next() == jx.Object
	case "message":
		return jsontext.Object(d, r.messageField)
	case "content":
		return r.content.Read(d)
	case "customTitle", "aiTitle":
		return r.title.Read(d)
	case "relocatedCwd":
		return r.movedTo.Read(d)
	case "agentName":
		return r.teammate.Read(d)
	case "label":
		return r.label.Read(d)
	case "phase":
		return r.phase.Read(d)
	case "totalCostUSD":
		return jsontext.ReadFloat(d, &r.costUSD)
	case "modelUsage":
		return jsontext.Object(d, func(d *jx.Decoder, _ []byte) error { return jsontext.Object(d, r.modelTotalField) })
	case "toolLimits":
		return jsontext.ReadRaw(d, &r.toolLimits)
	case "toolUseResult":
		return jsontext.Object(d, r.result.field)
	case "attachment":
		return jsontext.Object(d, r.attachmentField)
	}
	return d.Skip()
}

func (r *record) messageField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "id":
		return r.messageID.Read(d)
	case "model":
		return r.usage.model.Read(d)
	case "stop_reason":
		return r.stopReason.Read(d)
	case "usage":
		return r.readUsage(d)
	case "content":
		return readBlocks(d, &r.blocks)
	}
	return d.Skip()
}

var textKind = jsontext.String("text")

// maxBlocks bounds the memory that a line of tiny blocks takes. Real messages have a few hundred at most.
const maxBlocks = 10_000

// readBlocks reads content, which is a list of blocks or the text of a single one.
func readBlocks(d *jx.Decoder, blocks *[]block) error {
	if d.Next() == jx.String {
		*blocks = append(*blocks, block{kind: textKind})
		return (*blocks)[len(*blocks)-1].text.Read(d)
	}
	return jsontext.Array(d, func(d *jx.Decoder) error {
		if len(*blocks) >= maxBlocks {
			return d.Skip()
		}
		*blocks = append(*blocks, block{})
		return jsontext.Object(d, (*blocks)[len(*blocks)-1].field)
	})
}

func (b *block) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		return b.kind.Read(d)
	case "id", "tool_use_id":
		return b.id.Read(d)
	case "name":
		return b.name.Read(d)
	case "text", "thinking":
		return b.text.Read(d)
	case "input":
		return jsontext.ReadRaw(d, &b.input)
	case "content":
		return jsontext.ReadRaw(d, &b.content)
	case "is_error":
		return jsontext.ReadBool(d, &b.isError)
	}
	return d.Skip()
}

// resultBlocks returns the parts of a tool's result.
func (b *block) resultBlocks() []block {
	var parts []block
	_ = readBlocks(jx.DecodeBytes(b.content), &parts) // the line has parsed, so this does
	return parts
}

func (t *toolResult) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "status":
		return t.status.Read(d)
	case "agentId":
		return t.agentID.Read(d)
	case "runId":
		return t.runID.Read(d)
	case "taskId":
		return t.taskID.Read(d)
	case "workflowName":
		return t.workflowName.Read(d)
	}
	return d.Skip()
}

func (r *record) attachmentField(d *jx.Decoder, key []byte) error {
	a := &r.attachment
	switch string(key) {
	case "type":
		return a.kind.Read(d)
	case "taskId":
		return a.taskID.Read(d)
	case "status":
		return a.status.Read(d)
	case "prompt":
		return a.prompt.Read(d)
	case "message":
		return a.message.Read(d)
	case "used":
		return jsontext.ReadFloat(d, &a.used)
	case "total":
		return jsontext.ReadFloat(d, &a.total)
	case "sent", "came":
		return jsontext.Object(d, r.modelCallField)
	}
	return d.Skip()
}

func (r *record) modelCallField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "model":
		return r.attachment.sentModel.Read(d)
	case "usage":
		return r.readUsage(d)
	}
	return d.Skip()
}

// standsAlone tells a record from an object nested in one, such as a content block.
func (r *record) standsAlone() bool {
	return r.kind != nil && (r.uuid != nil || r.sessionID != nil || r.timestamp != nil || r.agentID != nil)
}
