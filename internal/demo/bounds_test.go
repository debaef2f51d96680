package demo

import (
	"io/fs"
	"path/filepath"
	"testing"
	"time"
)

func TestALongForgottenDemoHasWoundDown(t *testing.T) {
	t.Parallel()
	home := Home(t.TempDir())
	opened := time.Now().Add(-24 * time.Hour)
	for _, sc := range scenes() {
		s := newSession(home, sc, opened, 1)
		s.live = true
		s.clock.catchUp(opened.Add(2 * workingDay))
		if s.files.Err() != nil || len(s.clock.due) > 0 || s.slots != 0 || s.spawned > mostAgents+concurrencyCap {
			t.Errorf("%s: error %v, %d tasks left, %d slots held, %d agents",
				sc.name, s.files.Err(), len(s.clock.due), s.slots, s.spawned)
		}
	}
	written := int64(0)
	err := filepath.Walk(string(home), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			written += info.Size()
		}
		return err
	})
	if err != nil || written > 100e6 {
		t.Errorf("wrote %d bytes: %v", written, err)
	}
	t.Logf("wrote %d MB", written/1e6)
}
