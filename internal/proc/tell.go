package proc

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"fleettop/internal/platform"
)

// Tell writes to a process's standard error, if that is a pipe or a terminal that has room, or a file
// that it appends to. In any other file, its own next words would be written over these.
func Tell(pid int, text string) {
	if platform.Mac { // no process can open another's descriptors there
		return
	}
	if info, err := os.Stat(file(pid, "fd/2")); err != nil || info.Mode().IsRegular() && !appends(pid) {
		return
	}
	stderr, err := os.OpenFile(file(pid, "fd/2"), os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return
	}
	defer stderr.Close()
	_ = stderr.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)) // only a pipe can make it wait
	_, _ = stderr.WriteString(text)
}

func appends(pid int) bool {
	var position, flags int64
	info, _ := os.ReadFile(file(pid, "fdinfo/2"))
	_, _ = fmt.Sscanf(string(info), "pos:\t%d\nflags:\t%o", &position, &flags) // with no flags, it does not
	return flags&syscall.O_APPEND != 0
}
