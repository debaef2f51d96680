package wire

import (
	"crypto/sha256"
	"fmt"
	"os"
	"syscall"
)

// Place is the same for two ends only if they watch the same folders on the same machine. It is empty if unknown.
type Place string

// PlaceOf returns that of some Claude folders on this machine.
func PlaceOf(roots []string) Place {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // tells the clones of one Linux image apart
	facts := append(boot, name...)
	for _, root := range roots {
		var folder syscall.Stat_t
		if syscall.Stat(root, &folder) != nil {
			return ""
		}
		facts = fmt.Appendf(facts, " %d %d", folder.Dev, folder.Ino)
	}
	return Place(fmt.Sprintf("%x", sha256.Sum256(facts)))
}
