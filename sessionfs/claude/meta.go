package claude

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

func decodeMeta(data []byte) (*digest.Meta, error) {
	meta := &digest.Meta{}
	var spawnedType, taskKind string
	err := jx.DecodeBytes(bytes.TrimLeft(data, filler)).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "agentType":
			return jsontext.ReadString(d, &meta.Type)
		case "spawnedAgentType":
			return jsontext.ReadString(d, &spawnedType)
		case "description":
			return jsontext.ReadString(d, &meta.Description)
		case "parentAgentId":
			return jsontext.ReadString(d, &meta.ParentID)
		case "workflowPhase":
			return jsontext.ReadString(d, &meta.Phase)
		case "requestShape":
			return jsontext.ReadString(d, &meta.Shape)
		case "taskKind":
			return jsontext.ReadString(d, &taskKind)
		case "stoppedByUser":
			return jsontext.ReadBool(d, &meta.StoppedByUser)
		case "toolUseId":
			var id jsontext.String
			err := id.Read(d)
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

func decodeRunSummary(data []byte) (*digest.RunSummary, error) {
	run := &digest.RunSummary{}
	var status, ended jsontext.String
	err := jx.DecodeBytes(bytes.TrimLeft(data, filler)).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "workflowName":
			return jsontext.ReadString(d, &run.Name)
		case "taskId":
			return jsontext.ReadString(d, &run.TaskID)
		case "status":
			return status.Read(d)
		case "timestamp":
			return ended.Read(d)
		case "workflowProgress":
			return jsontext.Array(d, func(d *jx.Decoder) error { return readRunProgress(run, d) })
		}
		return d.Skip()
	})
	run.Outcome = outcomeOf(status)
	run.EndedAt = ended.Milli()
	return run, err
}

func readRunProgress(run *digest.RunSummary, d *jx.Decoder) error {
	var label digest.Label
	err := jsontext.Object(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "agentId":
			return jsontext.ReadString(d, &label.AgentID)
		case "label":
			return jsontext.ReadString(d, &label.Text)
		case "phaseTitle":
			return jsontext.ReadString(d, &label.Phase)
		}
		return d.Skip()
	})
	if label.AgentID != "" {
		run.Labels = append(run.Labels, label)
	}
	return err
}
