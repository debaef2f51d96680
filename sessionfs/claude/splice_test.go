package claude

import (
	"io"
	"slices"
	"strings"
	"testing"

	"fleettop/internal/jsontext"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

func outputsOf(file *digest.File) []uint32 {
	var outputs []uint32
	for _, response := range file.Transcript.Responses {
		outputs = append(outputs, response.Output)
	}
	return outputs
}

func TestARecordCutAnywhereLosesOnlyItself(t *testing.T) {
	for _, cut := range []string{
		`{"parentUuid":null,"message":{"id":"msg_the_record_that_is_cut","content":[{"type":"text","text":"a ` +
			`{\"type\":\"x\"} {"}],"usage":{"output_tokens":5}},"type":"assistant"}`,
		`{"type":"progress","uuid":"p","data":{"message":{"type":"user","message":{"usage":{"output_tokens":5}}},` +
			`"n":[1,2.5e3,true]},"timestamp":"x"}`,
	} {
		for length := 1; length < len(cut); length++ {
			file := digestOf(digest.MainFile, []byte(cut[:length]+wholeRecord+"\n"))
			if got := outputsOf(file); !slices.Equal(got, []uint32{777}) || file.DamagedLines != 1 {
				t.Errorf("after %s: got outputs %v and %d damaged lines", cut[:length], got, file.DamagedLines)
			}
		}
	}
}

func TestWhatCountsAsDamage(t *testing.T) {
	other := strings.ReplaceAll(wholeRecord, "whole", "other")
	for _, c := range []struct {
		name, text         string
		responses, damaged int
	}{
		{"blank lines, a mark and CRLF", "\ufeff" + wholeRecord + "\r\n\r\n  \n", 1, 0},
		{
			"indented",
			`{"type":"user","timestamp":"2026-09-01T10:00:00Z"}` + "\n  " + `{"type":"mode","mode":"plan"}` + "\n\t" +
				other + "\n", 1, 0,
		},
		{"NUL bytes", "\x00\x00" + wholeRecord + "\x00\n\x00\x00\n", 1, 0},
		{"two on a line", `{"type":"mode"}` + wholeRecord + other + "\n", 2, 0},
		{"still being written", wholeRecord + "\n" + other[:40], 1, 0},
		{"whole then cut", wholeRecord + other[:40] + "\n", 1, 1},
		{"cut, whole, cut", other[:30] + wholeRecord + other[:40] + "\n", 1, 1},
		{"the tail of a record", other[30:] + "\n" + wholeRecord + "\n", 1, 1},
		{"not JSON", "hello\n42\n[]\n", 0, 3},
		{"fields of other types", `{"type":"assistant","message":"text","timestamp":4,"cwd":[]}` + "\n", 0, 0},
		{"nested past the decoder's depth", strings.Repeat(`{"a":`, 100_000) + "\n" + wholeRecord + "\n", 1, 1},
		{
			"longer than a chunk",
			strings.Replace(wholeRecord, `"u"`, `"`+strings.Repeat("x", 3*rawfile.ChunkSize)+`"`,
				1) + "\n" + other + "\n", 2, 0,
		},
	} {
		file := digestOf(digest.MainFile, []byte(c.text))
		if len(file.Transcript.Responses) != c.responses || file.DamagedLines != c.damaged {
			t.Errorf("%s: got %d responses and %d damaged lines, want %d and %d",
				c.name, len(file.Transcript.Responses), file.DamagedLines, c.responses, c.damaged)
		}
	}
}

// longLine is a file of one line of a given length, and then one short line.
type longLine int64

func (l longLine) ReadAt(into []byte, offset int64) (int, error) {
	clear(into)
	for i, c := range []byte("\nend\n") {
		if at := int64(l) + int64(i) - offset; at >= 0 && at < int64(len(into)) {
			into[at] = c
		}
	}
	if left := int64(l) + 5 - offset; left < int64(len(into)) {
		return int(left), io.EOF
	}
	return len(into), nil
}

func TestTheLimitOnALine(t *testing.T) {
	for length, want := range map[longLine][]int{rawfile.MaxLine: {rawfile.MaxLine, 3}, rawfile.MaxLine + 1: {0, 3}} {
		var got []int
		err := new(rawfile.Progress).ReadLines(length, int64(length)+5, func(line []byte, _ int64) error {
			got = append(got, len(line))
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("a line of %d bytes: got lines of %v, %v; want %v", length, got, err, want)
		}
	}
}

func TestAShortIDNamesAResponseWithinOneTurn(t *testing.T) {
	reply := func(input, output string) string {
		return `{"type":"assistant","message":{"id":"resp","model":"m","usage":{"input_tokens":` + input +
			`,"output_tokens":` + output + "}}}\n"
	}
	const result = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t"}]}}` + "\n"
	const prompt = `{"type":"user","message":{"content":"go on"}}` + "\n"
	text := reply("10", "1") + reply("10", "5") + result + reply("10", "6") + result + reply("20",
		"7") + prompt + reply("20", "7")
	if got := outputsOf(digestOf(digest.MainFile, []byte(text))); !slices.Equal(got, []uint32{6, 7, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestANotificationIsReadOnlyFromItsHead(t *testing.T) {
	const line = `{"type":"queue-operation","operation":"enqueue",` +
		`"content":"<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n` +
		`<result><task-id>a2</task-id><status>killed</status></result></task-notification>"}` + "\n"
	for _, text := range []string{line, strings.NewReplacer("<", `\u003c`, ">", `\u003e`).Replace(line)} {
		ends := digestOf(digest.MainFile, []byte(text)).Transcript.Ends
		if !slices.Equal(ends, []digest.End{{ID: "a1", Outcome: digest.Completed}}) {
			t.Errorf("got %+v from %s", ends, text)
		}
	}
}

func TestSkimmingHidesNoRecord(t *testing.T) {
	const before = `{"type":"assistant","timestamp":"2026-09-01T10:00:00Z","message":{"content":[{"type":"tool_use",` +
		`"id":"t","name":"Read"}]}}` + "\n"
	for _, skimmable := range []string{
		`{"type":"api-request","params":{"betas":["a",{"b":1}],"text":"x, {y: [}"}}`,
		`{"attachment":{"type":"skill_listing","names":["a"]},"type":"attachment"}`,
		`{"type":"progress","data":{"type":"hook_progress","command":"a, b"},"uuid":"p"}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t"}]},"timestamp":"x",` +
			`"toolUseResult":{"file":{"type":"text"}}}`,
	} {
		digester := newDigester(&digest.File{}, digestOf(digest.MainFile, []byte(before)).Transcript)
		decoder := lineDecoder{}
		decoder.json.ResetBytes([]byte(skimmable))
		if how, _ := decoder.record.decode(&decoder.json, digester); how == readOn || !isOneRecord([]byte(skimmable)) {
			t.Errorf("%s is read in full", skimmable)
		}
		for length := 1; length <= len(skimmable); length++ {
			file := digestOf(digest.MainFile, []byte(before+skimmable[:length]+wholeRecord+"\n"))
			got := outputsOf(file)
			if !slices.Equal(got, []uint32{777}) || (file.DamagedLines == 1) == (length == len(skimmable)) {
				t.Errorf("after %s: got outputs %v and %d damaged lines", skimmable[:length], got, file.DamagedLines)
			}
		}
	}
}

func TestAnImpossibleTimeIsNone(t *testing.T) {
	for _, at := range []string{"0000-01-01T00:00:00+01:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-01:00"} {
		if got := jsontext.String(at).Milli(); got != 0 {
			t.Errorf("%s gave %d", at, got)
		}
	}
}

func TestALongResultIsSkimmedWithoutLosingItsTimeOrItsNeighbour(t *testing.T) {
	const calls = `{"type":"assistant","timestamp":"2026-09-01T10:00:00Z","message":{"content":[` +
		`{"type":"tool_use","id":"t","name":"Read"},{"type":"tool_use","id":"u","name":"Agent"}]}}` + "\n"
	long := `{"tool_use_id":"t","type":"tool_result","content":"` + strings.Repeat("x", longResult) + `"}`
	for blocks, pending := range map[string]int{long: 1, long + `,{"tool_use_id":"u","type":"tool_result"}`: 0} {
		result := `{"type":"user","message":{"role":"user","content":[` + blocks +
			`]},"timestamp":"2026-09-01T10:00:07Z"}` + "\n"
		thread := digestOf(digest.MainFile, []byte(calls+result)).Transcript.Thread
		if len(thread.Pending()) != pending || thread.Newest()-thread.First != 7000 ||
			(thread.AnsweredAt != 0) != (pending == 1) {
			t.Errorf("with %d calls left, got %+v", pending, thread)
		}
	}
}

func TestALineOfTinyBlocksIsCountedInBoundedMemory(t *testing.T) {
	line := `{"type":"assistant","message":{"content":[` + strings.Repeat("{},",
		3*maxBlocks) + `{}],"usage":{"output_tokens":5}}}`
	blocks, output := 0, uint32(0)
	damaged := new(lineDecoder).decode([]byte(line), nil, func(r *record) {
		blocks = len(r.blocks)
		output = r.usage.output
	})
	if damaged || blocks != maxBlocks || output != 5 {
		t.Errorf("got %d blocks and %d tokens; damaged: %t", blocks, output, damaged)
	}
}
