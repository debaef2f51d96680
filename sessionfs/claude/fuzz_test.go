package claude

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"fleettop/sessionfs/digest"
)

const wholeRecord = `{"type":"assistant","uuid":"u","message":{"id":"msg_the_whole_record","model":"m",` +
	`"usage":{"output_tokens":777}}}`

// digestOf reads data as one file that grew in the given pieces.
func digestOf(kind digest.Kind, pieces ...[]byte) *digest.File {
	file := &digest.File{Kind: kind}
	var data []byte
	for _, piece := range pieces {
		data = append(data, piece...)
		digester := newDigester(file, file.Transcript)
		file.Transcript = digester.Transcript
		_ = digester.addLines(bytes.NewReader(data), int64(len(data)))
	}
	return file
}

func FuzzDecoder(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/*/*/claude/projects/*/*.jsonl")
	shapes := map[string]bool{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		previous := []byte{}
		for line := range bytes.Lines(data) {
			var decoder lineDecoder
			decoder.decode(bytes.TrimSpace(line), nil, func(r *record) {
				shape := string(r.kind) + string(r.attachment.kind) + string(r.result.status) + string(r.operation)
				if len(r.blocks) > 0 {
					shape += string(r.blocks[0].kind) + string(r.blocks[0].name)
				}
				if !shapes[shape] && len(line)+len(previous) < 5000 {
					shapes[shape] = true
					f.Add(append(bytes.Clone(previous), line...), uint16(len(previous)+9))
				}
			})
			previous = line
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, at uint16) {
		_, _ = decodeMeta(data)
		_, _ = decodeRunSummary(data)
		data = append(bytes.Clone(data), "\n"+wholeRecord+"\n"...)
		_ = eachRecord(bytes.NewReader(data), 0, int64(len(data)), nil, func(r *record, _, _ int64) error {
			r.entries()
			return nil
		})
		split := int(at) % len(data)
		for _, kind := range []digest.Kind{
			digest.MainFile, digest.AgentFile, digest.JournalFile, digest.ModelCallsFile,
		} {
			once, twice := digestOf(kind, data), digestOf(kind, data[:split], data[split:])
			if once.DamagedLines != twice.DamagedLines || once.Progress.Sum != twice.Progress.Sum ||
				!reflect.DeepEqual(once.Transcript, twice.Transcript) {
				t.Fatalf("a split at %d changed the digest:\n%+v\n%+v", split, once.Transcript, twice.Transcript)
			}
			responses := once.Transcript.Responses
			if kind == digest.AgentFile && (len(responses) == 0 || responses[len(responses)-1].Output < 777) {
				t.Fatalf("what came before it hid a whole record: %+v", responses)
			}
		}
	})
}
