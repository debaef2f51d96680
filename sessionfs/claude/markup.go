package claude

import (
	"bytes"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"fleettop/internal/jsontext"
)

// Claude Code wraps what it adds to a conversation in tags. None of that is what anybody said.

// asides are the tags around what it tells the model beside a prompt or a result.
func asides() [5]string {
	return [...]string{
		"system-reminder", "ide_opened_file", "ide_selection", "local-command-caveat", "fork-boilerplate",
	}
}

// ownWords strips what Claude Code puts before a prompt.
func ownWords(prompt jsontext.String) jsontext.String {
	for stripped := true; stripped && prompt.HasPrefix("<"); {
		stripped = false
		for _, tag := range asides() {
			if prompt[1:].HasPrefix(tag + ">") {
				_, prompt, _ = bytes.Cut(prompt, []byte("</"+tag+">"))
				prompt = trimStart(prompt)
				stripped = true
				break
			}
		}
	}
	for _, frame := range [...]struct{ prefix, start, end string }{
		{"<teammate-message", ">", "</teammate-message>"},
		{"[Workflow harness", "text follows:", ""},
	} {
		if prompt.HasPrefix(frame.prefix) {
			_, prompt, _ = bytes.Cut(prompt, []byte(frame.start))
			prompt = bytes.TrimSuffix(prompt, []byte(frame.end))
		}
	}
	return prompt
}

func trimStart(text jsontext.String) jsontext.String {
	for text.HasPrefix(`\n`) || text.HasPrefix(" ") {
		text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte(`\n`)), " ")
	}
	return text
}

// isOutput reports whether a prompt is only the output of a command that the user ran.
func isOutput(prompt jsontext.String) bool {
	return prompt.HasPrefix("<local-command-std") || prompt.HasPrefix("<bash-std")
}

// commandIn returns the command that a prompt stands for, as it was typed.
func commandIn(words jsontext.String, limit int) (command string, found bool) {
	if words.HasPrefix("<bash-input>") {
		line, _, _ := words.Between("<bash-input>", "</bash-input>")
		return "! " + line.Text(limit), true
	}
	if !words.HasPrefix("<command-") {
		return "", false
	}
	name, _, _ := words.Between("<command-name>", "</command-name>")
	arguments, _, _ := words.Between("<command-args>", "</command-args>")
	return strings.TrimSpace(name.Text(limit) + " " + arguments.Text(limit)), true
}

// noticeText is what a notice of Claude Code's says, without its tags.
func noticeText(notice jsontext.String) string {
	if command, found := commandIn(notice, entryLimit); found {
		return command
	}
	if _, rest, found := notice.Between("<task-notification>", "<status>"); found {
		summary, _, _ := rest.Between("<summary>", "</summary>")
		_, result, _ := bytes.Cut(rest, []byte("<result>"))
		result = result[:max(0, bytes.LastIndex(result, []byte("</result>")))]
		return strings.TrimSpace(shownText(summary) + "\n" + shownText(result))
	}
	return strings.TrimSpace(withoutTags().Replace(ansi.Strip(shownText(notice))))
}

var withoutTags = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	aside := asides()
	for _, tag := range append(aside[:], "local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr",
		"tool_use_error", "persisted-output") {
		pairs = append(pairs, "<"+tag+">", "", "</"+tag+">", "\n")
	}
	return strings.NewReplacer(pairs...)
})

// resultText is what a tool returned, without the frame of an error or the reminders after it.
func resultText(result jsontext.String) string {
	if result.HasPrefix("<tool_use_error>") || result.HasPrefix("<persisted-output>") {
		return noticeText(result)
	}
	return shownText(withoutReminders(result))
}

func withoutReminders(text jsontext.String) jsontext.String {
	for {
		trimmed := bytes.TrimSuffix(text, []byte(`\n`))
		at := bytes.LastIndex(trimmed, []byte(`\n<system-reminder>`))
		if !bytes.HasSuffix(trimmed, []byte("</system-reminder>")) || at < 0 {
			return text
		}
		text = trimmed[:at]
	}
}
