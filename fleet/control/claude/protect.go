package claude

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet/control"
	"fleettop/internal/config"
	"fleettop/internal/paths"
)

var changesFiles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(rm|mv|cp|ln|tee|unlink|truncate|chmod|-delete)\b|\s-[a-z]*i\b|[^2&]>`)
})

// echoedText matches the quoted words of an echo, which only mention a path.
var echoedText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(echo|printf)( +-\w+)?( +('[^']*'|"[^"]*"))+`)
})

// Protect says why a tool call is refused if it would change the marks, the budgets or the rules. An
// agent that meets a limit is told where it is set, and may try to be helpful. This is no security boundary.
func Protect(store control.Store, tool string, input json.RawMessage) string {
	var call struct {
		File    string `json:"file_path"`
		Command string `json:"command"`
	}
	if !slices.Contains([]string{"Bash", "Edit", "MultiEdit", "Write"}, tool) || json.Unmarshal(input, &call) != nil {
		return ""
	}
	if !strings.Contains(strings.ToLower(call.File+call.Command), "fleettop") || !store.Has(control.ArmedFlag) {
		return ""
	}
	protected := []string{store.Path()}
	if len(store.LastGood().Rules) > 0 {
		protected = append(protected, config.Path(store.Setup().ConfigDir))
	}
	command := echoedText().ReplaceAllString(call.Command, "echo")
	for _, path := range protected {
		// A command may spell the start of the path with ~ or a variable.
		named := strings.Contains(command, "fleettop/"+filepath.Base(path)) && changesFiles().MatchString(command)
		if named || paths.Inside(filepath.Clean(call.File), path) {
			return "fleettop: " + path + " holds the user's limits on agents, so an agent may not change it. " +
				"Tell the user what you would change, and leave it to them."
		}
	}
	return ""
}
