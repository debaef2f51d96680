package sessionfs

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

// care is how hard to look for a change in bytes that have been read already.
type care bool

const (
	// tailing trusts a large file that has grown if its last lines are as they were.
	tailing care = false
	// thorough checks every byte of a file that has changed at all.
	thorough care = true
)

// alwaysChecked is the size up to which tailing checks every byte too.
const alwaysChecked = 64 << 10

var (
	epochs   atomic.Uint64
	decoders = sync.Pool{New: func() any { return new(lineDecoder) }}
)

// unchangedAt reports whether the file at name is surely still what f was read from.
func (f *File) unchangedAt(dir descriptor, name string) bool {
	if !f.Stamp.Settled {
		return false
	}
	stamp, err := statAt(dir, name)
	return err == nil && stamp.same(f.Stamp)
}

// readFile brings a file up to date. blank says what and where it is, name is its path below dir,
// and known is what was read of it before, or nil. It returns known if nothing has changed,
// and nil if the file is gone.
func readFile(dir descriptor, name string, blank File, known *File, check care) *File {
	fd, stamp, err := openAt(dir, name)
	if isGone(err) {
		return nil
	}
	file := new(blank)
	file.Stamp, file.epoch = stamp, epochs.Add(1)
	if err == nil {
		defer fd.close()
		if file.Kind == MetaFile || file.Kind == RunFile {
			err = file.readDocument(fd, known)
		} else {
			err = file.readTranscript(fd, known, check)
		}
	}
	if err != nil {
		file.Fault, file.Stamp = "cannot be read: "+err.Error(), Stamp{}
	}
	if known != nil && file.Stamp == known.Stamp && file.Read == known.Read && file.Fault == known.Fault {
		return known
	}
	return file
}

func (f *File) readTranscript(fd descriptor, known *File, check care) error {
	var earlier *Transcript
	if known != nil && known.Stamp.Inode == f.Stamp.Inode && known.Transcript != nil {
		// Bytes that a second look at an unchanged stamp can miss were written just before the first.
		rewritten := f.Stamp.Size <= known.Stamp.Size && !f.Stamp.same(known.Stamp)
		if known.Read.holds(fd, check == thorough || rewritten || known.Read.Offset <= alwaysChecked) {
			stamp := f.Stamp
			*f = *known
			f.Stamp, earlier = stamp, known.Transcript
		}
	}
	if earlier != nil && f.Read.Offset == f.Stamp.Size {
		return nil
	}
	digest := newDigester(f, earlier)
	f.Transcript = digest.Transcript
	if check == thorough {
		// The loader reads on from digests that the store may be tailing, so the room to spare is the store's.
		digest.Responses = slices.Clip(digest.Responses)
	}
	err := digest.addLines(fd, f.Stamp.Size)
	if earlier == nil {
		f.Transcript.shrink()
	}
	return err
}

// readDocument reads a file that is one JSON value. Such a file is rewritten in place, so while
// it is empty, what was known of it stands.
func (f *File) readDocument(fd descriptor, known *File) error {
	if f.Stamp.Size > maxLine {
		return fmt.Errorf("larger than %d MB", maxLine>>20)
	}
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	data := chunk[:min(chunkSize, f.Stamp.Size)]
	if f.Stamp.Size > chunkSize {
		data = make([]byte, f.Stamp.Size)
	}
	n, err := fd.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.Read.advance(data[:n])
	switch {
	case n == 0 && !f.Stamp.Settled:
		if known != nil {
			f.Meta, f.Run = known.Meta, known.Run
		}
		return nil
	case f.Kind == MetaFile:
		f.Meta, err = decodeMeta(data[:n])
	default:
		f.Run, err = decodeRunSummary(data[:n])
	}
	if err != nil {
		f.Fault = "is cut short or is not JSON; the fields before the fault are used"
	}
	return nil
}
