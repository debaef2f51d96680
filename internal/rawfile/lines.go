package rawfile

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

// MaxLine is the length of the longest line that is read. A longer one is counted as damaged.
const MaxLine = 256 << 20

// ChunkSize is how much is read at once.
const ChunkSize = 256 << 10

// Chunks holds buffers of that size.
var Chunks = sync.Pool{New: func() any { return new([ChunkSize]byte) }}

// longLines lets one line longer than a chunk be held at a time, however many files are being read.
var longLines sync.Mutex

// Progress is how far a file has been read, with the means to tell whether those bytes changed.
type Progress struct {
	Offset int64
	Sum    uint32 // of every byte before Offset
	Mark   int64  // the start of the last line read, or near it
	Before uint32 // Sum as it stood at Mark
}

// Advance moves past data that has been read.
func (p *Progress) Advance(data []byte) {
	if len(data) == 0 {
		return
	}
	const edge = 4 << 10
	split := max(0, len(data)-edge)
	p.Mark = p.Offset + int64(split)
	p.Before = crc32.Update(p.Sum, crc32.IEEETable, data[:split])
	p.Sum = crc32.Update(p.Before, crc32.IEEETable, data[split:])
	p.Offset += int64(len(data))
}

// Holds reports whether the file still has the bytes that were read: all of them or, to save
// reading a large file again for each line added, the last.
func (p *Progress) Holds(file io.ReaderAt, all bool) bool {
	check := Progress{Offset: p.Mark, Sum: p.Before}
	if all {
		check = Progress{}
	}
	return check.skipTo(file, p.Offset) == nil && check.Sum == p.Sum
}

func (p *Progress) skipTo(file io.ReaderAt, end int64) error {
	chunk := Chunks.Get().(*[ChunkSize]byte)
	defer Chunks.Put(chunk)
	for p.Offset < end {
		part := chunk[:min(ChunkSize, end-p.Offset)]
		if _, err := file.ReadAt(part, p.Offset); err != nil {
			return err
		}
		p.Advance(part)
	}
	return nil
}

// ErrStop is returned by a line's reader to end the reading.
var ErrStop = errors.New("stop reading")

// ReadLines passes each whole line between p and size to use, with the offset of its start. A
// line longer than maxLine is passed as nil. A last line without a newline is left for later.
func (p *Progress) ReadLines(file io.ReaderAt, size int64, use func(line []byte, start int64) error) error {
	chunk := Chunks.Get().(*[ChunkSize]byte)
	defer Chunks.Put(chunk)
	for p.Offset < size {
		n, err := file.ReadAt(chunk[:min(ChunkSize, size-p.Offset)], p.Offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		whole := 0
		for {
			length := bytes.IndexByte(chunk[whole:n], '\n')
			if length < 0 {
				break
			}
			if err := use(chunk[whole:whole+length], p.Offset+int64(whole)); err != nil {
				return err
			}
			whole += length + 1
		}
		p.Advance(chunk[:whole])
		if n < ChunkSize {
			return nil
		}
		if whole == 0 {
			end, err := findNewline(file, p.Offset+ChunkSize, size, chunk[:])
			if err != nil || end < 0 {
				return err
			}
			if err := p.readLongLine(file, end, use); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLongLine reads the line that ends at end into memory of exactly its size.
func (p *Progress) readLongLine(file io.ReaderAt, end int64, use func(line []byte, start int64) error) error {
	start := p.Offset
	if end-start > MaxLine {
		if err := p.skipTo(file, end+1); err != nil {
			return err
		}
		return use(nil, start)
	}
	longLines.Lock()
	defer longLines.Unlock()
	line := make([]byte, end+1-start)
	if _, err := file.ReadAt(line, start); err != nil {
		return err
	}
	p.Advance(line)
	return use(line[:len(line)-1], start)
}

// findNewline returns the offset of the first newline from start on, or -1.
func findNewline(file io.ReaderAt, start, size int64, chunk []byte) (int64, error) {
	for start < size {
		n, err := file.ReadAt(chunk[:min(int64(len(chunk)), size-start)], start)
		if at := bytes.IndexByte(chunk[:n], '\n'); at >= 0 {
			return start + int64(at), nil
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return -1, err
		}
		start += int64(n)
	}
	return -1, nil
}

// LineStartBefore returns the start of the line in which the byte at offset lies.
func LineStartBefore(file io.ReaderAt, offset int64) (int64, error) {
	var chunk [4 << 10]byte
	for offset > 0 {
		start := max(0, offset-int64(len(chunk)))
		n, err := file.ReadAt(chunk[:offset-start], start)
		if err != nil {
			return 0, err
		}
		if at := bytes.LastIndexByte(chunk[:n], '\n'); at >= 0 {
			return start + int64(at) + 1, nil
		}
		offset = start
	}
	return 0, nil
}
