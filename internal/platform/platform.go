// Package platform says whose rules hold: macOS's or Linux's. The build tag macrules puts a Linux build under
// macOS's, with its system calls imitated, so that all that is decided from them can be tested without a Mac.
package platform

import "runtime"

// Mac is set where macOS's rules hold.
const Mac = runtime.GOOS == "darwin" || Imitated
