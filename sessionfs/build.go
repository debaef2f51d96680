package sessionfs

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/detach"
)

// buildID tells this program from other builds, whose digests may mean something else. Copies of one
// build, such as the guard's, have the same.
var buildID = sync.OnceValue(func() string {
	path, _ := detach.Self()
	return buildIDOf(path)
})

// buildIDOf hashes the head of a program, where the Go linker writes a hash of all its content.
func buildIDOf(path string) string {
	const headBytes = 32 << 10
	head := make([]byte, headBytes)
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		_, err = io.ReadFull(file, head)
	}
	if err != nil {
		return fmt.Sprint("unknown build ", time.Now().UnixNano()) // which matches no cache
	}
	return fmt.Sprintf("fleettop build %016x", xxhash.Sum64(head))
}
