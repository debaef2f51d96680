// Package rawfile reads files that grow, and tells an append from a rewrite.
package rawfile

import (
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/internal/descriptors"
)

// Stamp is what tells, without reading it, that a file has not changed.
type Stamp struct {
	Inode    uint64
	Size     int64
	Modified int64
	Changed  int64
	Settled  bool // it was taken so long after the last change that another must alter the times
}

// SettleTime is the coarsest step of a file system's clock.
var SettleTime = 2 * time.Second

func stampOf(stat *unix.Stat_t) Stamp {
	changed := stat.Ctim.Nano()
	return Stamp{
		Inode: stat.Ino, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: changed,
		Settled: time.Now().UnixNano()-changed > int64(SettleTime),
	}
}

// Same reports whether two stamps are of one state of one file.
func (s Stamp) Same(other Stamp) bool {
	s.Settled = other.Settled
	return s == other
}

// Descriptor is an open file. An os.File costs five more system calls to open, which over tens
// of thousands of small files is a large part of reading them.
type Descriptor int

var errNotRegular = errors.New("not a regular file")

// OpenAt opens a regular file below dir. It does not wait on a pipe that has a transcript's name.
func OpenAt(dir Descriptor, name string) (Descriptor, Stamp, error) {
	fd, err := open(dir, name, unix.O_NONBLOCK)
	if err != nil {
		return 0, Stamp{}, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errNotRegular
	}
	if err != nil {
		Descriptor(fd).Close()
		return 0, Stamp{}, err
	}
	return Descriptor(fd), stampOf(&stat), nil
}

// Anywhere stands for the folder of a name that is an absolute path.
const Anywhere = Descriptor(unix.AT_FDCWD)

// StatAt returns the stamp of a file in an open folder.
func StatAt(dir Descriptor, name string) (Stamp, error) {
	var stat unix.Stat_t
	_, err := retry(func() (int, error) { return 0, unix.Fstatat(int(dir), name, &stat, 0) })
	return stampOf(&stat), err
}

// Exists reports whether there is a file at a path.
func Exists(path string) bool {
	_, err := StatAt(Anywhere, path)
	return err == nil
}

// OpenFolder opens a folder in an open folder.
func OpenFolder(dir Descriptor, name string) (Descriptor, error) {
	fd, err := open(dir, name, unix.O_DIRECTORY)
	return Descriptor(fd), err
}

func open(dir Descriptor, name string, flags int) (int, error) {
	return descriptors.Retry(func() (int, error) {
		return retry(func() (int, error) { return unix.Openat(int(dir), name, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0) })
	})
}

// List returns the names in a folder.
func List(path string) ([]string, error) {
	folder, names, err := ListAt(Anywhere, path)
	if err == nil {
		folder.Close()
	}
	return names, err
}

// ListAt opens a folder below dir and returns the names in it.
func ListAt(dir Descriptor, name string) (Descriptor, []string, error) {
	folder, err := OpenFolder(dir, name)
	if err != nil {
		return 0, nil, err
	}
	names, err := folder.names()
	if err != nil {
		folder.Close()
		return 0, nil, err
	}
	return folder, names, nil
}

func (d Descriptor) names() (names []string, err error) {
	chunk := Chunks.Get().(*[ChunkSize]byte)
	defer Chunks.Put(chunk)
	for {
		n, err := descriptors.Retry(func() (int, error) { // on macOS it takes a second descriptor
			return retry(func() (int, error) { return unix.ReadDirent(int(d), chunk[:]) })
		})
		if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(chunk[:n], -1, names)
	}
}

// ReadAt implements io.ReaderAt.
func (d Descriptor) ReadAt(into []byte, offset int64) (int, error) {
	total := 0
	for total < len(into) {
		n, err := retry(func() (int, error) { return unix.Pread(int(d), into[total:], offset+int64(total)) })
		if err != nil {
			return total, err
		}
		if n == 0 {
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

// Close closes the file.
func (d Descriptor) Close() { _ = unix.Close(int(d)) }

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// IsGone reports whether err says that there is no such file, or no such folder.
func IsGone(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) }
