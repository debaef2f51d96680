package detach

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "child-ready":
		Ready(nil)
	case "child-fails":
		Ready(errors.New("the lock is taken"))
	case "child-dies":
	default:
		os.Exit(m.Run())
	}
}

func TestStartReportsHowStartUpWent(t *testing.T) {
	if pid, err := Start(t.Context(), Command{Args: []string{"child-ready"}}); pid == 0 || err != nil {
		t.Errorf("a ready child gave pid %d, %v", pid, err)
	}
	for child, want := range map[string]string{
		"child-fails": "the lock is taken", "child-dies": "ended before it was ready",
	} {
		_, err := Start(t.Context(), Command{Args: []string{child}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", child, err, want)
		}
	}
}
