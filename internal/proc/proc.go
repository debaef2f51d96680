// Package proc tells whether a process is still the one that a record names.
package proc

// Identity tells a process from any other that has or had its pid.
type Identity struct {
	PID    int    `json:"pid"`
	Start  string `json:"start"`  // on Linux, field 22 of /proc/PID/stat
	Domain string `json:"domain"` // its pid namespace, as Claude Code writes it in pidDomain
}

// Liveness is what can be proved of a process.
type Liveness int

// The answers of Check.
const (
	Unknown Liveness = iota // it ran in another namespace or on another machine, or the record lacks its start
	Alive
	Gone
)
