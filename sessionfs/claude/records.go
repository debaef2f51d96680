package claude

import (
	"errors"
	"io"

	"fleettop/internal/rawfile"
)

// extent is where a line lies in its file, with its newline.
type extent struct{ start, end int64 }

// recordReader is given each record with the offsets of its line. It returns errStop to end the reading.
type recordReader func(r *record, lineStart, lineEnd int64) error

// eachRecord reads the records of the lines between start and end for which keep, if set, is true.
func eachRecord(file io.ReaderAt, start, end int64, keep func(line []byte) bool, use recordReader) error {
	var decoder lineDecoder
	progress := rawfile.Progress{Offset: start}
	return progress.ReadLines(file, end, func(line []byte, lineStart int64) (err error) {
		if keep == nil || keep(line) {
			decoder.decode(line, nil, func(r *record) {
				if err == nil {
					err = use(r, lineStart, lineStart+int64(len(line))+1)
				}
			})
		}
		return err
	})
}

// eachRecordBackward is eachRecord from end back to the start of the file.
func eachRecordBackward(file io.ReaderAt, end int64, keep func(line []byte) bool, use recordReader) error {
	var lines []extent
	for window := int64(2 << 10); end > 0; window = min(4*window, rawfile.ChunkSize) {
		start, err := rawfile.LineStartBefore(file, max(0, end-window))
		if err != nil {
			return err
		}
		lines = lines[:0]
		progress := rawfile.Progress{Offset: start}
		err = progress.ReadLines(file, end, func(line []byte, lineStart int64) error {
			if keep == nil || keep(line) {
				lines = append(lines, extent{lineStart, lineStart + int64(len(line)) + 1})
			}
			return nil
		})
		for i := len(lines) - 1; i >= 0 && err == nil; i-- {
			err = eachRecord(file, lines[i].start, lines[i].end, nil, use)
		}
		if err != nil {
			return err
		}
		end = start
	}
	return nil
}

func unlessStopped(err error) error {
	if errors.Is(err, rawfile.ErrStop) {
		return nil
	}
	return err
}
