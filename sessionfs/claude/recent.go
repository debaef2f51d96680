package claude

import (
	"slices"
	"strings"
	"time"

	"fleettop/internal/rawfile"
)

// HasAgentRecordSince reports whether any agent of a session has written since a time.
func HasAgentRecordSince(dir rawfile.Descriptor, session string, since time.Time) bool {
	folder, names, err := rawfile.ListAt(dir, session+"/subagents")
	if err != nil {
		return false
	}
	defer folder.Close()
	return slices.ContainsFunc(names, func(name string) bool {
		if !strings.HasSuffix(name, ".jsonl") {
			return false
		}
		stamp, _ := rawfile.StatAt(folder, name)
		return stamp.Modified > since.UnixNano() && HasRecordSince(folder, name, since)
	})
}

// HasRecordSince looks at the end of a transcript, whose time of change may be only that of a copy.
func HasRecordSince(dir rawfile.Descriptor, name string, since time.Time) bool {
	fd, stamp, err := rawfile.OpenAt(dir, name)
	if err != nil {
		return false
	}
	defer fd.Close()
	var newest int64
	_ = eachRecordBackward(fd, stamp.Size, nil, func(r *record, _, _ int64) error {
		newest = r.timestamp.Milli()
		if newest != 0 {
			return rawfile.ErrStop
		}
		return nil
	})
	return newest > since.UnixMilli()
}
