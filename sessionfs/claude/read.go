package claude

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"fleettop/internal/descriptors"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// Check is how hard to look for a change in bytes that have been read already.
type Check bool

const (
	// Tailing trusts a large file that has grown if its last lines are as they were.
	Tailing Check = false
	// Thorough checks every byte of a file that has changed at all.
	Thorough Check = true
)

// alwaysChecked is the size up to which tailing checks every byte too.
const alwaysChecked = 64 << 10

// ReadFile brings a file up to date. blank says what and where it is, name is its path below dir,
// and known is what was read of it before, or nil. It returns known if nothing has changed,
// and nil if the file is gone.
func ReadFile(dir rawfile.Descriptor, name string, blank digest.File, known *digest.File, check Check) *digest.File {
	fd, stamp, err := rawfile.OpenAt(dir, name)
	if rawfile.IsGone(err) {
		return nil
	} else if known != nil && descriptors.Exhausted(err) { // the next look reads on
		return known
	}
	file := new(blank)
	file.Stamp = stamp
	file.Epoch = Epochs.Add(1)
	if err == nil {
		defer fd.Close()
		if file.Kind == digest.MetaFile || file.Kind == digest.RunFile {
			err = readDocument(file, fd, known)
		} else {
			err = readTranscript(file, fd, known, check)
		}
	}
	if err != nil {
		file.Fault = "cannot be read: " + err.Error()
		file.Stamp = rawfile.Stamp{}
	}
	if known != nil && file.Stamp == known.Stamp && file.Progress == known.Progress && file.Fault == known.Fault {
		return known
	}
	return file
}

func readTranscript(f *digest.File, fd rawfile.Descriptor, known *digest.File, check Check) error {
	var earlier *digest.Transcript
	if known != nil && known.Stamp.Inode == f.Stamp.Inode && known.Transcript != nil {
		// Bytes that a second look at an unchanged stamp can miss were written just before the first.
		rewritten := f.Stamp.Size <= known.Stamp.Size && !f.Stamp.Same(known.Stamp)
		if known.Progress.Holds(fd, check == Thorough || rewritten || known.Progress.Offset <= alwaysChecked) {
			stamp := f.Stamp
			*f = *known
			f.Stamp = stamp
			earlier = known.Transcript
		}
	}
	if earlier != nil && f.Progress.Offset == f.Stamp.Size {
		return nil
	}
	digester := newDigester(f, earlier)
	f.Transcript = digester.Transcript
	if check == Thorough {
		// The loader reads on from digests that the store may be tailing, so the room to spare is the store's.
		digester.Responses = slices.Clip(digester.Responses)
	}
	err := digester.addLines(fd, f.Stamp.Size)
	if earlier == nil {
		f.Transcript.Shrink()
	}
	return err
}

// readDocument reads a file that is one JSON value. Such a file is rewritten in place, so while
// it is empty, what was known of it stands.
func readDocument(f *digest.File, fd rawfile.Descriptor, known *digest.File) error {
	if f.Stamp.Size > rawfile.MaxLine {
		return fmt.Errorf("larger than %d MB", rawfile.MaxLine>>20)
	}
	chunk := rawfile.Chunks.Get().(*[rawfile.ChunkSize]byte)
	defer rawfile.Chunks.Put(chunk)
	data := chunk[:min(rawfile.ChunkSize, f.Stamp.Size)]
	if f.Stamp.Size > rawfile.ChunkSize {
		data = make([]byte, f.Stamp.Size)
	}
	n, err := fd.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.Progress.Advance(data[:n])
	switch {
	case n == 0 && !f.Stamp.Settled:
		if known != nil {
			f.Meta = known.Meta
			f.Run = known.Run
		}
		return nil
	case f.Kind == digest.MetaFile:
		f.Meta, err = decodeMeta(data[:n])
	default:
		f.Run, err = decodeRunSummary(data[:n])
	}
	if err != nil {
		f.Fault = "is cut short or is not JSON; the fields before the fault are used"
	}
	return nil
}

var (
	// Epochs gives each reading of a file from its start a number of its own.
	Epochs   atomic.Uint64
	decoders = sync.Pool{New: func() any { return new(lineDecoder) }}
)
