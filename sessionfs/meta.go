package sessionfs

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"
)

// Meta is an agent's meta file. Old versions write fewer fields, or no such file.
type Meta struct {
	Type          string
	Description   string
	ParentID      string
	CallID        uint64 // of the call that spawned it; 0 if not given
	Phase         string
	Shape         string // "background" or "foreground"
	Teammate      bool
	StoppedByUser bool
}

func decodeMeta(data []byte) (*Meta, error) {
	meta := &Meta{}
	var spawnedType, taskKind string
	err := jx.DecodeBytes(bytes.TrimLeft(data, filler)).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "agentType":
			return readString(d, &meta.Type)
		case "spawnedAgentType":
			return readString(d, &spawnedType)
		case "description":
			return readString(d, &meta.Description)
		case "parentAgentId":
			return readString(d, &meta.ParentID)
		case "workflowPhase":
			return readString(d, &meta.Phase)
		case "requestShape":
			return readString(d, &meta.Shape)
		case "taskKind":
			return readString(d, &taskKind)
		case "stoppedByUser":
			return readBool(d, &meta.StoppedByUser)
		case "toolUseId":
			var id literal
			err := id.read(d)
			if len(id) > 0 {
				meta.CallID = xxhash.Sum64(id)
			}
			return err
		}
		return d.Skip()
	})
	meta.Teammate = taskKind == "in_process_teammate"
	if spawnedType != "" { // a teammate's agentType is its name
		meta.Type = spawnedType
	}
	return meta, err
}

// RunSummary is the file that a workflow run leaves when it ends.
type RunSummary struct {
	Name    string
	TaskID  string
	Outcome Outcome
	EndedAt int64
	Labels  []Label
}

func decodeRunSummary(data []byte) (*RunSummary, error) {
	run := &RunSummary{}
	var status, ended literal
	err := jx.DecodeBytes(bytes.TrimLeft(data, filler)).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "workflowName":
			return readString(d, &run.Name)
		case "taskId":
			return readString(d, &run.TaskID)
		case "status":
			return status.read(d)
		case "timestamp":
			return ended.read(d)
		case "workflowProgress":
			return array(d, run.readProgress)
		}
		return d.Skip()
	})
	run.Outcome, run.EndedAt = outcomeOf(status), ended.milli()
	return run, err
}

func (run *RunSummary) readProgress(d *jx.Decoder) error {
	var label Label
	err := object(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "agentId":
			return readString(d, &label.AgentID)
		case "label":
			return readString(d, &label.Text)
		case "phaseTitle":
			return readString(d, &label.Phase)
		}
		return d.Skip()
	})
	if label.AgentID != "" {
		run.Labels = append(run.Labels, label)
	}
	return err
}
