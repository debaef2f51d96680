package journal

import (
	"bytes"
	"encoding/json"
	"slices"

	"fleettop/fleet"
	"fleettop/internal/rawfile"
)

// SeemsOver reports whether a journal's last lines show that its runner has left, and not for a pause.
// It is false where only reading all of it would tell.
func SeemsOver(path string) bool {
	file, stamp, err := rawfile.OpenAt(rawfile.Anywhere, path)
	if err != nil {
		return false
	}
	defer file.Close()
	var buffer [1024]byte
	n, _ := file.ReadAt(buffer[:], max(0, stamp.Size-int64(len(buffer))))
	for i, line := range slices.Backward(bytes.Split(bytes.TrimSpace(buffer[:n]), []byte("\n"))) {
		var event struct {
			Type   Type
			Status fleet.SweepStatus
		}
		if i == 0 || json.Unmarshal(line, &event) != nil {
			break
		}
		if event.Type == Halted {
			return event.Status != fleet.SweepPaused
		} else if event.Type != Exited && event.Type != Reported {
			break
		}
	}
	return false
}
