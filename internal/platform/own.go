//go:build !macrules

package platform

// Imitated is set in a Linux build that follows macOS's rules.
const Imitated = false
