package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"fleettop/internal/demo/claudefile"
	"fleettop/internal/humanize"
)

// job is what the stand-in makes of a prompt.
type job struct {
	name string // what to search for
	path string // under the working folder; empty if the prompt names none
}

// readJob reads the prompt and, for a resumed session, the one that began its transcript.
func readJob(prompt, transcript string) job {
	if file, err := os.Open(transcript); err == nil {
		defer file.Close()
		var first input
		if json.NewDecoder(file).Decode(&first) == nil {
			prompt += " " + first.prompt()
		}
	}
	var j job
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\",;:", r) }
	for _, word := range strings.FieldsFunc(prompt, separates) {
		word = strings.TrimRight(word, ".?!")
		if name, isCall := strings.CutSuffix(word, "()"); isCall {
			j.name = cmp.Or(j.name, name)
		} else if _, err := os.Lstat(word); err == nil && filepath.IsLocal(word) && !strings.Contains(j.path, "/") {
			j.path = word
		}
	}
	j.name = cmp.Or(j.name, "legacyClient")
	return j
}

func (j job) marker(name string) (text string, present bool) {
	content, err := os.ReadFile(filepath.Join(j.path, name))
	return strings.TrimSpace(string(content)), err == nil
}

type findings struct {
	job
	count int
	file  string // the first one looked at
}

func (j job) search() findings {
	f := findings{job: j}
	_ = filepath.WalkDir(j.path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		f.file = cmp.Or(f.file, path)
		content, _ := os.ReadFile(path)
		for line := range strings.Lines(string(content)) {
			if strings.Contains(line, j.name+"(") {
				f.count++
			}
		}
		return nil
	})
	return f
}

func (f findings) summary() string {
	if f.path == "" {
		return "This is the demo's stand-in for a model. It can only count the uses of a name() under a path."
	}
	return fmt.Sprintf("%s of %s() in %s", humanize.Plural(f.count, "use"), f.name, f.path)
}

func (f findings) annotate() string {
	file, err := os.OpenFile(f.file, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer file.Close()
		_, err = fmt.Fprintf(file, "// Reviewed: %s\n", humanize.Plural(f.count, "use"))
	}
	if err != nil {
		return err.Error()
	}
	return "The file " + f.file + " has been updated."
}

type schema struct {
	Type       json.RawMessage
	Properties map[string]schema
	Items      *schema
}

func parseSchema(text string) (s schema) {
	_ = json.Unmarshal([]byte(text), &s) // one that it cannot read is answered with text
	return s
}

// fill makes a value of the schema's shape. A list has an entry for each name in the job's folder.
func (f findings) fill(s schema) json.RawMessage {
	switch string(s.Type) {
	case `"integer"`, `"number"`:
		return claudefile.JSON(f.count)
	case `"boolean"`:
		return claudefile.JSON(f.count > 0)
	case `"object"`:
		object := map[string]json.RawMessage{}
		for name, property := range s.Properties {
			object[name] = f.fill(property)
		}
		return claudefile.JSON(object)
	case `"array"`:
		list := []json.RawMessage{}
		entries, _ := os.ReadDir(f.path)
		for _, entry := range entries {
			if s.Items == nil || string(s.Items.Type) == `"string"` {
				list = append(list, claudefile.JSON(filepath.Join(f.path, entry.Name())))
			} else {
				list = append(list, f.fill(*s.Items))
			}
		}
		return claudefile.JSON(list)
	}
	return claudefile.JSON(f.summary())
}
