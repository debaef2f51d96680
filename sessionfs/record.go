package sessionfs

import (
	"cmp"

	"github.com/go-faster/jx"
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
	kind, subtype, operation literal
	uuid, parentUUID         literal
	sessionID, agentID       literal
	writerID                 literal // the first session of the process that wrote it
	timestamp, cwd, version  literal
	sidechain, meta, forked  bool
	apiError, compactSummary bool

	messageID, stopReason literal
	usage                 usage
	hasUsage              bool

	content    literal // of a queue operation or a system notice
	title      literal
	movedTo    literal
	teammate   literal
	label      literal
	phase      literal
	costUSD    float64
	toolLimits jx.Raw
	result     toolResult
	attachment attachment
}

// block is one part of a message's content.
type block struct {
	kind    literal
	id      literal // of a call, in the call and in its result
	name    literal
	text    literal
	input   jx.Raw
	content jx.Raw // of a result
	isError bool
}

// toolResult is the structured side of a tool's result.
type toolResult struct {
	status, agentID, runID, taskID, workflowName literal
}

type attachment struct {
	kind, taskID, status, prompt, message literal
	used, total                           float64
	sentModel                             literal
}

// decode reads a record. With a skimmer it may stop before the end, which it reports.
func (r *record) decode(d *jx.Decoder, skim skimmer) (skimmed, error) {
	r.recordFields = recordFields{}
	r.blocks, r.advisors = r.blocks[:0], r.advisors[:0]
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
		return r.kind.read(d)
	case "subtype":
		return r.subtype.read(d)
	case "operation":
		return r.operation.read(d)
	case "uuid":
		return r.uuid.read(d)
	case "parentUuid":
		return r.parentUUID.read(d)
	case "sessionId":
		return r.sessionID.read(d)
	case "session_id":
		return r.writerID.read(d)
	case "agentId":
		return r.agentID.read(d)
	case "timestamp":
		return r.timestamp.read(d)
	case "cwd":
		return r.cwd.read(d)
	case "version":
		return r.version.read(d)
	case "isSidechain":
		return readBool(d, &r.sidechain)
	case "isMeta":
		return readBool(d, &r.meta)
	case "isApiErrorMessage":
		return readBool(d, &r.apiError)
	case "isCompactSummary":
		return readBool(d, &r.compactSummary)
	case "forkedFrom":
		r.forked = d.Next() == jx.Object
	case "message":
		return object(d, r.messageField)
	case "content":
		return r.content.read(d)
	case "customTitle", "aiTitle":
		return r.title.read(d)
	case "relocatedCwd":
		return r.movedTo.read(d)
	case "agentName":
		return r.teammate.read(d)
	case "label":
		return r.label.read(d)
	case "phase":
		return r.phase.read(d)
	case "totalCostUSD":
		return readFloat(d, &r.costUSD)
	case "toolLimits":
		return readRaw(d, &r.toolLimits)
	case "toolUseResult":
		return object(d, r.result.field)
	case "attachment":
		return object(d, r.attachmentField)
	}
	return d.Skip()
}

func (r *record) messageField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "id":
		return r.messageID.read(d)
	case "model":
		return r.usage.model.read(d)
	case "stop_reason":
		return r.stopReason.read(d)
	case "usage":
		return r.readUsage(d)
	case "content":
		return readBlocks(d, &r.blocks)
	}
	return d.Skip()
}

var textKind = literal("text")

// maxBlocks bounds the memory that a line of tiny blocks takes. Real messages have a few hundred at most.
const maxBlocks = 10_000

// readBlocks reads content, which is a list of blocks or the text of a single one.
func readBlocks(d *jx.Decoder, blocks *[]block) error {
	if d.Next() == jx.String {
		*blocks = append(*blocks, block{kind: textKind})
		return (*blocks)[len(*blocks)-1].text.read(d)
	}
	return array(d, func(d *jx.Decoder) error {
		if len(*blocks) >= maxBlocks {
			return d.Skip()
		}
		*blocks = append(*blocks, block{})
		return object(d, (*blocks)[len(*blocks)-1].field)
	})
}

func (b *block) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		return b.kind.read(d)
	case "id", "tool_use_id":
		return b.id.read(d)
	case "name":
		return b.name.read(d)
	case "text", "thinking":
		return b.text.read(d)
	case "input":
		return readRaw(d, &b.input)
	case "content":
		return readRaw(d, &b.content)
	case "is_error":
		return readBool(d, &b.isError)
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
		return t.status.read(d)
	case "agentId":
		return t.agentID.read(d)
	case "runId":
		return t.runID.read(d)
	case "taskId":
		return t.taskID.read(d)
	case "workflowName":
		return t.workflowName.read(d)
	}
	return d.Skip()
}

func (r *record) attachmentField(d *jx.Decoder, key []byte) error {
	a := &r.attachment
	switch string(key) {
	case "type":
		return a.kind.read(d)
	case "taskId":
		return a.taskID.read(d)
	case "status":
		return a.status.read(d)
	case "prompt":
		return a.prompt.read(d)
	case "message":
		return a.message.read(d)
	case "used":
		return readFloat(d, &a.used)
	case "total":
		return readFloat(d, &a.total)
	case "sent", "came":
		return object(d, r.modelCallField)
	}
	return d.Skip()
}

func (r *record) modelCallField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "model":
		return r.attachment.sentModel.read(d)
	case "usage":
		return r.readUsage(d)
	}
	return d.Skip()
}

// standsAlone tells a record from an object nested in one, such as a content block.
func (r *record) standsAlone() bool {
	return r.kind != nil && (r.uuid != nil || r.sessionID != nil || r.timestamp != nil || r.agentID != nil)
}
