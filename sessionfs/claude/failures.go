package claude

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// loopWindow is how old a call can be and still count toward a loop. History is spared the work.
const loopWindow = 12 * time.Hour

// skimmedAFailure reports whether the long result on the line being read is an error. In a text, quotes are escaped.
func (g *digester) skimmedAFailure() bool {
	return bytes.Contains(g.text, []byte(`"is_error":true`)) || bytes.Contains(g.text, []byte(`"is_error": true`))
}

// noteOutcome keeps count of the commands that fail again and again. One is the same as another if its gist
// or its error is.
func noteOutcome(turn *digest.Turn, call digest.Call, failed bool, output []byte) {
	var gist uint64
	if call.Tool == "Bash" {
		gist = gistOf(jsontext.String(call.Argument).Text(jsontext.LabelLimit))
	}
	for i := range turn.Failing {
		turn.Failing[i].CallsSince++
		turn.Failing[i].Edited = turn.Failing[i].Edited || !failed && ChangesAFile(call.Tool)
	}
	turn.Failing = slices.DeleteFunc(turn.Failing, func(failure digest.Failure) bool {
		return failure.CallsSince > digest.RecentCalls || !failed && failure.Gist == gist
	})
	if !failed || gist == 0 {
		return
	}
	for _, key := range []uint64{gist, errorKey(output)} {
		at := slices.IndexFunc(turn.Failing, func(failure digest.Failure) bool { return failure.Key == key })
		if key == 0 {
			continue
		} else if at < 0 {
			at = len(turn.Failing)
			turn.Failing = append(turn.Failing, digest.Failure{Key: key})
		}
		failure := &turn.Failing[at]
		failure.Gist = gist
		failure.Last = call
		failure.CallsSince = 0
		failure.Count++
	}
}

// ChangesAFile reports whether a tool writes the file that is its main argument.
func ChangesAFile(tool string) bool {
	return tool == "Edit" || tool == "MultiEdit" || tool == "Write" || tool == "NotebookEdit"
}

// gistOf hashes the first few words of a command, without what only prepares, wraps or tunes it.
func gistOf(command string) uint64 {
	const gistWords = 3
	preparations := []string{"cd", "sleep", "echo", "export", "source", ".", "set", "pushd", "#"}
	wrappers := []string{"sudo", "env", "time", "timeout", "nice", "nohup", "bash", "sh", "npx"}
	for _, part := range strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		var words []string
		for _, word := range strings.Fields(part) {
			word = strings.Trim(word, `"'()`)
			tunes := word == "" || strings.ContainsAny(word, "=<>") || strings.ContainsAny(word[:1], "-0123456789")
			if !tunes && (len(words) > 0 || !slices.Contains(wrappers, word)) {
				words = append(words, word)
			}
		}
		if len(words) > 0 && !slices.Contains(preparations, words[0]) {
			return xxhash.Sum64String(strings.Join(words[:min(len(words), gistWords)], " "))
		}
	}
	return 0
}

// errorKey hashes an error without its numbers, or is 0 for one that says no more than its exit status.
func errorKey(output []byte) uint64 {
	words := bytes.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, output)
	if len(words) <= len(`"Exit code \n"`) {
		return 0
	}
	return xxhash.Sum64(words)
}
