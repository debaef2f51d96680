package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

var errNoPlan = errors.New("it does not start with a plan")

// Reader follows a journal.
type Reader struct {
	State
	PreviewBytes int // how much of each result to keep in Job.Preview

	path   string
	offset int64

	verdictsOffset int64
}

// NewReader returns a reader that has read nothing yet.
func NewReader(path string) *Reader { return &Reader{path: path} }

// Update reads the events that were added since the last call, and reports whether there were any.
// A last line with no end is still being written, or was cut by a crash, and is left.
func (r *Reader) Update() (changed bool, err error) {
	verdicts := r.newVerdicts() // first, so that the journal has each try that they name
	changed, err = r.readEvents()
	r.takeVerdicts(verdicts)
	return changed || len(verdicts) > 0, err
}

func (r *Reader) readEvents() (changed bool, err error) {
	if info, err := os.Stat(r.path); err != nil || (info.Size() == r.offset && r.offset > 0) {
		return false, err
	}
	file, err := os.Open(r.path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, r.offset, 1<<62), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && r.offset > 0 {
			return changed, nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return changed, err
		}
		var event Event
		if json.Unmarshal(line, &event) != nil || err != nil {
			event = Event{} // what a power cut left; its job runs again
		}
		if err := r.take(&event, len(line)); err != nil {
			return changed, fmt.Errorf("cannot read %s: %w", r.path, err)
		}
		changed = true
	}
}

func (r *Reader) take(event *Event, length int) error {
	if r.offset == 0 {
		if err := r.begin(event); err != nil {
			return err
		}
	} else if event.Type != "" {
		r.apply(event, Span{r.offset, length})
	}
	r.offset += int64(length)
	if event.Type == Succeeded && r.PreviewBytes > 0 && event.Job >= 0 && event.Job < len(r.Jobs) {
		text := Text(event.Result)
		if event.Job < len(r.Plan.Items) {
			text = Clip(text, r.PreviewBytes)
		}
		r.Jobs[event.Job].Preview = text
	}
	return nil
}

// Clip cuts text to about a number of bytes, and marks the cut.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Result reads the result of a job's last step to end, which is nil if none has.
func (r *Reader) Result(job *Job) (Result, error) {
	event, err := r.eventAt(job.Result)
	return event.Result, err
}

// LastAnswer reads the latest answer of a job that has no result, which is nil if it gave none.
func (r *Reader) LastAnswer(job *Job) (Result, error) {
	if job.Status.Answered() {
		return nil, nil
	}
	event, err := r.eventAt(job.LastAnswer)
	return event.Result, err
}

// Verified reads what verify printed when it passed a job's change.
func (r *Reader) Verified(job *Job) (string, error) {
	event, err := r.eventAt(job.Verified)
	return event.Text, err
}

func (r *Reader) eventAt(at Span) (event Event, err error) {
	if at.Length == 0 {
		return event, nil
	}
	file, err := os.Open(r.path)
	if err != nil {
		return event, err
	}
	defer func() { _ = file.Close() }()
	err = json.NewDecoder(io.NewSectionReader(file, at.Offset, int64(at.Length))).Decode(&event)
	return event, err
}

// Answer returns the result of a job that has one, and otherwise nil.
func (r *Reader) Answer(job *Job) (Result, error) {
	if job == nil || !job.Status.Answered() {
		return nil, nil
	}
	return r.Result(job)
}
