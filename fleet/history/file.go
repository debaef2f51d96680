package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"fleettop/internal/atomicfile"
)

// format is that of the entries. A store of a later one is neither read nor changed.
const format = 1

const (
	bucketName = "history"
	aboutKey   = "about"
)

var (
	errDamaged = errors.New("it is damaged")
	errNewer   = errors.New("it was written by a later version of fleettop")
)

// entries are values by their keys. In a change, nil deletes one.
type entries map[string][]byte

// about describes one copy of the store.
type about struct {
	Format   int    `json:"format"`
	Revision int    `json:"revision"`
	Sum      uint64 `json:"sum"` // of the entries' checksums, so that a lost or an outdated one shows
}

// contents is what could be read of one copy.
type contents struct {
	about
	entries entries // the wanted ones that are whole
	fault   error   // nil if all are there
}

// wants picks entries. It must not hold on to the bytes.
type wants func(key, value []byte) bool

func everything(_, _ []byte) bool { return true }
func nothing(_, _ []byte) bool    { return false }

// bbolt checks only its two meta pages, so each value ends in a checksum of itself and its key.
func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func checked(key, stored []byte) (value []byte, whole bool) {
	if len(stored) < crc32.Size {
		return nil, false
	}
	value = stored[:len(stored)-crc32.Size]
	return value, checksum(key, value) == sumIn(stored)
}

func sumIn(stored []byte) uint32 { return binary.LittleEndian.Uint32(stored[len(stored)-crc32.Size:]) }

// survive turns the panic or the memory fault that a damaged file gives bbolt into an error.
func survive(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w (%v)", errDamaged, fault)
		}
	}()
	return work()
}

// withFile runs work on a bbolt file. The caller holds the store's lock.
func withFile(path string, readOnly bool, work func(*bbolt.DB) error) error {
	return survive(func() error {
		options := &bbolt.Options{ReadOnly: readOnly, Timeout: time.Second, FreelistType: bbolt.FreelistArrayType}
		options.InitialMmapSize = 64 << 20 // each time that it outgrows this, bbolt copies all that it is writing
		db, err := bbolt.Open(path, atomicfile.Private, options)
		if _, bySystem := errors.AsType[syscall.Errno](err); bySystem || errors.Is(err, bolterrors.ErrTimeout) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w (%w)", errDamaged, err)
		}
		defer db.Close()
		db.AllocSize = 64 << 10 // a nearly full disk must not be asked for 16 MB
		return work(db)
	})
}

func readFile(path string, wanted wants) contents {
	found := contents{entries: entries{}}
	if info, err := os.Stat(path); err != nil {
		found.fault = err
	} else if info.Size() == 0 {
		found.fault = errDamaged
	} else {
		found.fault = withFile(path, true, func(db *bbolt.DB) error {
			return db.View(func(tx *bbolt.Tx) error { return found.read(tx.Bucket([]byte(bucketName)), wanted) })
		})
	}
	return found
}

func (c *contents) read(bucket *bbolt.Bucket, wanted wants) error {
	if bucket == nil {
		return errDamaged
	}
	var sum uint64
	walk := func(start, step func() (key, stored []byte)) error {
		return survive(func() error {
			for key, stored := start(); key != nil; key, stored = step() {
				switch value, isWhole := checked(key, stored); {
				case !isWhole:
				case string(key) == aboutKey:
					_ = json.Unmarshal(value, &c.about) // without it, the copy counts as damaged
				default:
					sum += uint64(sumIn(stored))
					if wanted(key, value) {
						c.entries[string(key)] = slices.Clone(value)
					}
				}
			}
			return nil
		})
	}
	cursor := bucket.Cursor()
	err := walk(cursor.First, cursor.Next)
	if err != nil { // what lies beyond the damage is reached from the other end
		_ = walk(cursor.Last, cursor.Prev)
	}
	switch {
	case c.Format > format:
		return errNewer
	case err == nil && (c.Format == 0 || sum != c.Sum):
		return errDamaged
	}
	return err
}

func (c *contents) isMissing() bool { return errors.Is(c.fault, fs.ErrNotExist) }

// changeFile makes a change to a copy that is as before describes, whole or not at all. It reads the
// result, since damage to the list of free pages shows only when one in use is written over.
func changeFile(path string, before about, change entries) error {
	if err := writeFile(path, before, change); err != nil {
		return err
	}
	return readFile(path, nothing).fault
}

func writeFile(path string, before about, change entries) error {
	return withFile(path, false, func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(bucketName))
			if err != nil {
				return err
			}
			bucket.FillPercent = 0.9
			put := func(key string, value []byte) error {
				sum := checksum([]byte(key), value)
				return bucket.Put([]byte(key), binary.LittleEndian.AppendUint32(value, sum))
			}
			after := about{Format: format, Revision: before.Revision + 1, Sum: before.Sum}
			for _, key := range slices.Sorted(maps.Keys(change)) {
				if stored := bucket.Get([]byte(key)); stored != nil {
					after.Sum -= uint64(sumIn(stored))
				}
				if value := change[key]; value == nil {
					err = bucket.Delete([]byte(key))
				} else {
					after.Sum += uint64(checksum([]byte(key), value))
					err = put(key, value)
				}
				if err != nil {
					return err
				}
			}
			return put(aboutKey, asJSON(after))
		})
	})
}

func asJSON[T about | Project | reading](value T) []byte {
	data, _ := json.Marshal(value) // none of these types can fail
	return data
}
