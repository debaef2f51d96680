package sessionfs

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/atomicfile"
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// cache keeps each project's digests between runs. It is disposable: every file is checked
// against its stamp before its digest is used, and a cache that fails any check is ignored.
type cache struct{ dir string }

// wholeProject stands in for a session's id, for the cache of all of a project.
const wholeProject = ""

func (c cache) path(p *project, session string) string {
	return filepath.Join(c.dir, fmt.Sprintf("project-%016x", xxhash.Sum64String(p.dir+"/"+session)))
}

func cacheHeader(p *project, session string) []byte {
	return []byte(buildID() + "\n" + p.dir + "/" + session + "\n")
}

// restore adds the cached files that a project does not have yet.
func (c cache) restore(p *project, session string) {
	if c.dir == "" {
		return
	}
	file, err := os.Open(c.path(p, session))
	if err != nil {
		return
	}
	defer file.Close()
	body, ours := checkedBody(file, cacheHeader(p, session))
	for decoder := gob.NewDecoder(bufio.NewReaderSize(body, 32<<10)); ours; {
		var entry cacheEntry
		if decoder.Decode(&entry) != nil {
			return
		}
		if p.get(entry.Relative) == nil {
			p.put(entry.file(p))
		}
	}
}

// checkedBody returns what lies between a cache's header and its checksum, and whether both are right.
func checkedBody(file *os.File, header []byte) (io.Reader, bool) {
	size, _ := file.Seek(0, io.SeekEnd)
	start := int64(len(header))
	end := size - crc32.Size
	head := make([]byte, start)
	sum := make([]byte, crc32.Size)
	_, headErr := file.ReadAt(head, 0)
	_, sumErr := file.ReadAt(sum, end)
	written := rawfile.Progress{Offset: end, Sum: binary.BigEndian.Uint32(sum)}
	return io.NewSectionReader(file, start, end-start), headErr == nil && sumErr == nil && bytes.Equal(head, header) &&
		written.Holds(file, true)
}

// cacheEntry is a File without what its path tells.
type cacheEntry struct {
	Relative     string
	SessionID    string // of a loose agent
	Transcript   *digest.Transcript
	Meta         *digest.Meta
	Run          *digest.RunSummary
	DamagedLines int
	Fault        string
	Stamp        rawfile.Stamp
	Read         rawfile.Progress
}

func (e *cacheEntry) file(p *project) *digest.File {
	file := p.blank(e.Relative)
	file.SessionID = cmp.Or(file.SessionID, e.SessionID)
	file.Transcript = e.Transcript
	file.Meta = e.Meta
	file.Run = e.Run
	file.DamagedLines = e.DamagedLines
	file.Fault = e.Fault
	file.Stamp = e.Stamp
	file.Progress = e.Read
	file.Epoch = claudefs.Epochs.Add(1)
	return &file
}

// save writes digests. A failure costs only time, so it is not reported.
func (c cache) save(p *project, session string, files []*digest.File) {
	if c.dir == "" {
		return
	} else if len(files) == 0 {
		_ = os.Remove(c.path(p, session))
		return
	}
	_ = atomicfile.Fill(c.path(p, session), atomicfile.Private, func(file *os.File) error {
		sum := crc32.NewIEEE()
		out := bufio.NewWriterSize(io.MultiWriter(file, sum), 32<<10)
		_, _ = out.Write(cacheHeader(p, session)) // Flush reports a failure
		encoder := gob.NewEncoder(out)
		entry := new(cacheEntry)
		for _, f := range files {
			*entry = cacheEntry{
				p.relative(f), "", f.Transcript, f.Meta, f.Run, f.DamagedLines, f.Fault, f.Stamp, f.Progress,
			}
			if groupOf(entry.Relative) != f.SessionID {
				entry.SessionID = f.SessionID
			}
			if f.Kind == digest.ClosedFolder {
				continue
			}
			if err := encoder.Encode(entry); err != nil {
				return err
			}
		}
		return errors.Join(out.Flush(), binary.Write(file, binary.BigEndian, sum.Sum32()))
	})
}

// prune removes the caches of what has been deleted, and those of other Claude folders that have not been
// written for a month. Digests hold titles and prompts, which should not outlive their transcripts.
func (c cache) prune(projects []*project) {
	if c.dir == "" {
		return
	}
	names, _ := filepath.Glob(filepath.Join(c.dir, "project-*"))
	inUse := map[string]bool{}
	for _, p := range projects {
		inUse[c.path(p, wholeProject)] = true
	}
	for _, name := range names {
		if !inUse[name] && isStale(name) {
			_ = os.Remove(name)
		}
	}
}

func isStale(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	header := bufio.NewScanner(file)
	header.Scan() // the build
	header.Scan()
	exists := rawfile.Exists(header.Text()) || rawfile.Exists(header.Text()+".jsonl")
	return !exists || err == nil && time.Since(info.ModTime()) > 30*24*time.Hour
}
