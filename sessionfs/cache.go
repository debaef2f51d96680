package sessionfs

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/atomicfile"
)

// cache keeps each project's digests between runs. It is disposable: every file is checked
// against its stamp before its digest is used, and a cache that fails any check is ignored.
type cache struct{ dir string }

// buildID tells this program from other builds, whose digests may mean something else.
var buildID = sync.OnceValue(func() string {
	const format = 1
	var size int64
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			size = info.Size()
		}
	}
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return fmt.Sprintf("fleettop cache %d %s %d", format, version, size)
})

func (c cache) path(p *project) string {
	return filepath.Join(c.dir, fmt.Sprintf("project-%016x", xxhash.Sum64String(p.dir)))
}

func cacheHeader(p *project) []byte { return []byte(buildID() + "\n" + p.dir + "\n") }

// restore fills an empty project from the cache.
func (c cache) restore(p *project) {
	if c.dir == "" {
		return
	}
	data, err := os.ReadFile(c.path(p))
	end := len(data) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return
	}
	body, ours := bytes.CutPrefix(data[:end], cacheHeader(p))
	var files []*File
	if !ours || gob.NewDecoder(bytes.NewReader(body)).Decode(&files) != nil {
		return
	}
	for _, file := range files {
		file.root, file.epoch = p.root, epochs.Add(1)
		p.put(file)
	}
}

// save writes a project's digests. A failure costs only time, so it is not reported.
func (c cache) save(p *project, files []*File) {
	if c.dir == "" {
		return
	}
	out := bytes.NewBuffer(cacheHeader(p))
	if gob.NewEncoder(out).Encode(files) == nil {
		data := binary.BigEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes()))
		_ = atomicfile.WriteVolatile(c.path(p), data, atomicfile.Private)
	}
}

// prune removes what has not been written for a month, other than the caches of projects.
// Digests hold titles and prompts, which should not long outlive their transcripts.
func (c cache) prune(projects []*project) {
	names, _ := filepath.Glob(filepath.Join(c.dir, "project-*"))
	if c.dir == "" || len(names) <= len(projects) {
		return
	}
	inUse := map[string]bool{}
	for _, p := range projects {
		inUse[c.path(p)] = true
	}
	for _, name := range names {
		if info, err := os.Stat(name); !inUse[name] && err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(name)
		}
	}
}
