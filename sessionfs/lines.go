package sessionfs

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

// maxLine is the length of the longest line that is read. A longer one is counted as damaged.
const maxLine = 256 << 20

const chunkSize = 256 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// longLines lets one line longer than a chunk be held at a time, however many files are being read.
var longLines sync.Mutex

// Progress is how far a file has been read, with the means to tell whether those bytes changed.
type Progress struct {
	Offset int64
	Sum    uint32 // of every byte before Offset
	Mark   int64  // the start of the last line read, or near it
	Before uint32 // Sum as it stood at Mark
}

func (p *Progress) advance(data []byte) {
	if len(data) == 0 {
		return
	}
	const edge = 4 << 10
	split := max(0, len(data)-edge)
	p.Mark, p.Before = p.Offset+int64(split), crc32.Update(p.Sum, crc32.IEEETable, data[:split])
	p.Sum = crc32.Update(p.Before, crc32.IEEETable, data[split:])
	p.Offset += int64(len(data))
}

// holds reports whether the file still has the bytes that were read: all of them or, to save
// reading a large file again for each line added, the last.
func (p *Progress) holds(file io.ReaderAt, all bool) bool {
	check := Progress{Offset: p.Mark, Sum: p.Before}
	if all {
		check = Progress{}
	}
	return check.skipTo(file, p.Offset) == nil && check.Sum == p.Sum
}

func (p *Progress) skipTo(file io.ReaderAt, end int64) error {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	for p.Offset < end {
		part := chunk[:min(chunkSize, end-p.Offset)]
		if _, err := file.ReadAt(part, p.Offset); err != nil {
			return err
		}
		p.advance(part)
	}
	return nil
}

// errStop is returned by a line's reader to end the reading.
var errStop = errors.New("stop reading")

// readLines passes each whole line between p and size to use, with the offset of its start. A
// line longer than maxLine is passed as nil. A last line without a newline is left for later.
func (p *Progress) readLines(file io.ReaderAt, size int64, use func(line []byte, start int64) error) error {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	for p.Offset < size {
		n, err := file.ReadAt(chunk[:min(chunkSize, size-p.Offset)], p.Offset)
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
		p.advance(chunk[:whole])
		if n < chunkSize {
			return nil
		}
		if whole == 0 {
			end, err := findNewline(file, p.Offset+chunkSize, size, chunk[:])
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
	if end-start > maxLine {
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
	p.advance(line)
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

// lineStartBefore returns the start of the line in which the byte at offset lies.
func lineStartBefore(file io.ReaderAt, offset int64) (int64, error) {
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
