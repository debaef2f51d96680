package journal

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/atomicfile"
	"fleettop/internal/plainjson"
)

// Create starts the journal of a new sweep.
func Create(path, id string, plan spec.Plan) error {
	line, err := encode(&Event{Type: Planned, Version: Version, ID: id, Plan: &plan})
	if err != nil {
		return err
	}
	return atomicfile.Write(path, line, atomicfile.Private)
}

func encode(event *Event) ([]byte, error) {
	event.At = time.Now().UTC()
	line, err := plainjson.Marshal(event)
	return append(line, '\n'), err
}

// Writer adds to a journal, from any goroutine. Only the holder of the sweep's lock may have one.
type Writer struct {
	mu     sync.Mutex
	reader *Reader
	file   *os.File
}

// OpenWriter reads a journal and opens it for more events.
func OpenWriter(path string) (*Writer, error) {
	reader := NewReader(path)
	if _, err := reader.Update(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(reader.offset); err != nil { // drops a line that a crash cut short
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{reader: reader, file: file}, nil
}

// Append writes an event. One that ends a step, a job or a run is on disk when it returns.
func (w *Writer) Append(event Event) error {
	err := w.write(&event)
	if err == nil && (event.Result != nil || event.Type == Failed || event.Type == Exited) {
		err = w.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot write the sweep's journal: %w", err)
	}
	return nil
}

func (w *Writer) write(event *Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	line, err := encode(event)
	if err != nil {
		return err
	}
	if _, err := w.file.WriteAt(line, w.reader.offset); err != nil {
		return errors.Join(err, w.file.Truncate(w.reader.offset))
	}
	return w.reader.take(event, len(line))
}

// View calls look with the journal, which does not change until it returns.
func (w *Writer) View(look func(*Reader)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	look(w.reader)
}

// Job returns a copy of a job.
func (w *Writer) Job(index int) (job Job) {
	w.View(func(r *Reader) { job = r.Jobs[index] })
	return job
}

// Result reads the result of a job's last step to end.
func (w *Writer) Result(job *Job) (Result, error) { return w.reader.Result(job) }

// Close closes the file.
func (w *Writer) Close() error { return w.file.Close() }
