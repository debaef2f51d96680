package claude_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	claudefs "fleettop/sessionfs/claude"
)

func TestAMoveIsFoundAfterTheJobHasForgottenIt(t *testing.T) {
	root := t.TempDir()
	for path, content := range map[string]string{
		"jobs/12345678/state.json":         `{"sessionId": "12345678-b", "interactiveLineage": true}`,
		"projects/-shop/12345678-b.jsonl":  "{}\n",
		"projects/-shop/bystander-c.jsonl": `{"type":"continued-in","continuedInSessionId":"other"}` + "\n",
		"projects/-shop/earlier-a.jsonl":   `{"type":"continued-in","continuedInSessionId":"12345678-b"}` + "\n{}\n",
	} {
		path = filepath.Join(root, path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	if from := claudefs.MovedFrom(root, "12345678-b"); from != "earlier-a" {
		t.Errorf("it came from %q", from)
	}
}
