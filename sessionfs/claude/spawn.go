package claude

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

func spawnOf(call *block) (digest.Spawn, bool) {
	if !digest.IsSpawnTool(string(call.name)) {
		return digest.Spawn{}, false
	}
	spawn := digest.Spawn{Background: call.name.Is("Workflow")}
	_ = jsontext.FieldsOf(call.input, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "description":
			return jsontext.ReadString(d, &spawn.Description)
		case "subagent_type":
			return jsontext.ReadString(d, &spawn.Type)
		case "run_in_background":
			return jsontext.ReadBool(d, &spawn.Background)
		case "prompt":
			var prompt jsontext.String
			err := prompt.Read(d)
			spawn.PromptHash = xxhash.Sum64(prompt)
			return err
		}
		return d.Skip()
	})
	return spawn, true
}

// limitIn returns the cap named in a refusal: the M of "N of M", or else its first number.
func limitIn(text string) int32 {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		limit, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			continue
		}
		if i+2 < len(words) && words[i+1] == "of" {
			if whole, err := strconv.ParseInt(words[i+2], 10, 32); err == nil {
				return int32(whole)
			}
		}
		return int32(limit)
	}
	return 0
}

// agentIDIn finds the id with which Claude Code signs off a spawn's result.
func agentIDIn(text jsontext.String) string {
	const label = "agentId: "
	text = text[max(0, len(text)-jsontext.ErrorLimit/2):]
	at := bytes.LastIndex(text, []byte(label))
	if at < 0 {
		return ""
	}
	id := text[at+len(label):]
	if end := bytes.IndexAny(id, ` \(`); end >= 0 {
		id = id[:end]
	}
	return id.Text(jsontext.LabelLimit)
}

// mainArgument returns the argument that says most about a tool call.
func mainArgument(input jx.Raw) jsontext.String {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(input)
	var best jsontext.String
	for fields, err := d.ObjIter(); err == nil && fields.Next(); {
		switch string(fields.Key()) {
		case "command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "to", "task_id":
			_ = best.Read(d)
			return best
		case "questions":
			if questions, err := d.ArrIter(); err == nil && questions.Next() {
				_ = jsontext.Object(d, func(d *jx.Decoder, key []byte) error {
					if string(key) == "question" {
						return best.Read(d)
					}
					return d.Skip()
				})
			}
			return best
		}
		if best == nil {
			err = best.Read(d)
		} else {
			err = d.Skip()
		}
	}
	return best
}

// settleSpawn records a spawn's result. Only a main thread's has a structured side.
func settleSpawn(s *digest.Spawn, r *record, result *block, at int64) {
	var first, last jsontext.String
	for _, part := range result.resultBlocks() {
		last = part.text
		if first == nil {
			first = part.text
		}
	}
	s.ResultAt = at
	s.AgentID = r.result.agentID.Text(jsontext.LabelLimit)
	if s.AgentID == "" {
		s.AgentID = agentIDIn(last)
	}
	if len(r.result.runID) > 0 {
		s.Run = &digest.RunIDs{
			Run: r.result.runID.Text(jsontext.LabelLimit), Task: r.result.taskID.Text(jsontext.LabelLimit),
		}
	}
	s.Description = cmp.Or(r.result.workflowName.Line(jsontext.LabelLimit), s.Description)
	switch {
	case result.isError:
		settleSpawnError(s, first[:min(len(first), jsontext.ErrorLimit+utf8.UTFMax)])
	case r.result.status.Is("async_launched"), r.result.status.Is("teammate_spawned"),
		first.HasPrefix("Async agent launched"), first.HasPrefix("Spawned successfully"):
		s.Background = true
	case !s.Background, r.result.status.Is("completed"): // old versions ran in the foreground whatever was asked
		s.Outcome = digest.Completed
		if bytes.Contains(first[:min(len(first), 40)], []byte("NOTE: this agent")) {
			s.Error = cutOffBy(first)
		}
	}
}

func settleSpawnError(s *digest.Spawn, text jsontext.String) {
	for refusal, phrase := range [...]string{
		digest.RefusedConcurrency: "Concurrent subagent limit reached",
		digest.RefusedPerSession:  "Subagent spawn limit reached",
		digest.RefusedDepth:       "Subagent nesting limit reached",
	} {
		if _, after, found := bytes.Cut(text, []byte(phrase)); found && phrase != "" {
			s.Refusal = digest.Refusal(refusal)
			s.Limit = limitIn(jsontext.String(after).Text(jsontext.LabelLimit / 2))
			return
		}
	}
	switch {
	case text.HasPrefix("[Tool call interrupted: the session ended"):
		s.Outcome = digest.Abandoned
	case text.HasPrefix(interruptedPrefix), text.HasPrefix("The user doesn't want to"):
		s.Outcome = digest.Killed
	default:
		s.Outcome = digest.Failed
		s.Error = text.Text(jsontext.ErrorLimit)
	}
}
