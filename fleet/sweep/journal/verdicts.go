package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
)

// verdict is one line of the reviews. They have a file of their own, since only a runner may write the journal.
type verdict struct {
	Job     int           `json:"job"`
	Tries   int           `json:"tries"` // it is on the job as it was after this many retries
	Verdict fleet.Verdict `json:"verdict"`
}

func (r *Reader) verdictsPath() string { return filepath.Join(filepath.Dir(r.path), "reviews.jsonl") }

// Review stores a verdict on some items, as they were last read.
func (r *Reader) Review(items []int, given fleet.Verdict) error {
	lines := bytes.NewBufferString("\n") // ends whatever a crash left unfinished
	for _, index := range items {
		// numbers and strings always encode
		_ = json.NewEncoder(lines).Encode(verdict{index, r.Jobs[index].Tries, given})
	}
	file, err := os.OpenFile(r.verdictsPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, atomicfile.Private)
	if err != nil {
		return err
	}
	_, err = file.Write(lines.Bytes())
	return errors.Join(err, file.Close())
}

func (r *Reader) newVerdicts() (verdicts []verdict) {
	if info, err := os.Stat(r.verdictsPath()); err != nil || info.Size() <= r.verdictsOffset {
		return nil
	}
	data, _ := os.ReadFile(r.verdictsPath()) // it is tried again at the next update
	for line := range bytes.Lines(data[min(r.verdictsOffset, int64(len(data))):]) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		r.verdictsOffset += int64(len(line))
		var read verdict
		if json.Unmarshal(line, &read) == nil {
			verdicts = append(verdicts, read)
		}
	}
	return verdicts
}

func (r *Reader) takeVerdicts(verdicts []verdict) {
	for _, each := range verdicts {
		if each.Job >= 0 && each.Job < len(r.Jobs) && r.Jobs[each.Job].Tries == each.Tries {
			r.Jobs[each.Job].Review = each.Verdict
		}
	}
}
