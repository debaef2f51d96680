package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
)

// QuestionTool is the tool by which a thread asks the user to choose.
const QuestionTool = "AskUserQuestion"

// LongestPrompt is the size of the largest call that is shown for approval.
const LongestPrompt = 1 << 20

// DescribeCall tells all of a tool call that waits for the user. It has no Body if it is past LongestPrompt.
func DescribeCall(tool string, input []byte) fleet.Prompt {
	prompt := fleet.Prompt{Tool: tool, Summary: mainArgument(input).Line(jsontext.LabelLimit)}
	if len(input) > LongestPrompt {
		return prompt
	}
	prompt.Body = cmp.Or(callText(tool, input, LongestPrompt), "(no arguments)")
	if tool == QuestionTool {
		prompt.Questions = questionsIn(input)
	}
	return prompt
}

func questionsIn(input []byte) []fleet.Question {
	var asked struct{ Questions []fleet.Question }
	_ = json.Unmarshal(input, &asked) // in another shape, it is shown as any call is
	return asked.Questions
}

// callText writes every argument of a call for a person to read: a command as it is, an edit as the lines that it
// removes and adds, a question with its options.
func callText(tool string, input jx.Raw, limit int) string {
	if tool == QuestionTool {
		if questions := questionsIn(input); len(questions) > 0 {
			return questionsText(questions)
		}
	}
	var settings, texts []string
	_ = jsontext.FieldsOf(input, func(d *jx.Decoder, key []byte) error {
		name := string(key)
		var raw jx.Raw
		if err := jsontext.ReadRaw(d, &raw); err != nil {
			return err
		}
		value := string(raw[:min(len(raw), limit)])
		if raw.Type() == jx.String {
			value = jsontext.String(raw[1 : len(raw)-1]).Text(limit)
		}
		if len(raw) > limit {
			value += cutHere
		}
		switch {
		case name == "old_string":
			texts = slices.Insert(texts, 0, eachLineAfter("- ", value))
		case name == "new_string", name == "content" && tool == "Write":
			texts = append(texts, eachLineAfter("+ ", value))
		case name == "command" && tool == "Bash":
			texts = append(texts, "$ "+strings.ReplaceAll(value, "\n", "\n  "))
		default: // no line of a value can pass for another argument
			settings = append(settings, name+": "+strings.ReplaceAll(value, "\n", "\n  "))
		}
		return nil
	})
	if tool == "Bash" {
		return strings.Join(slices.Concat(texts, settings), "\n")
	}
	return strings.Join(slices.Concat(settings, texts), "\n")
}

func eachLineAfter(sign, text string) string {
	return sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign)
}

func questionsText(questions []fleet.Question) string {
	var lines []string
	for _, question := range questions {
		if question.Multiple {
			question.Text += " (one or more)"
		}
		lines = append(lines, question.Text)
		for i, option := range question.Options {
			line := fmt.Sprintf("  %d. %s: %s", i+1, option.Label, option.Description)
			lines = append(lines, strings.TrimSuffix(line, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

// WithAnswers returns the input of a question's call with its answers, one for each question.
func WithAnswers(input json.RawMessage, answers []string) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(input, &fields); err != nil {
		return nil, err
	}
	byQuestion := map[string]string{}
	for i, question := range questionsIn(input) {
		if i < len(answers) {
			byQuestion[question.Text] = answers[i]
		}
	}
	fields["answers"], _ = json.Marshal(byQuestion) // strings always encode
	return json.Marshal(fields)
}
