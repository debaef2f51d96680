package control

import (
	"fleettop/internal/record"
)

// GuardMemory is what the guard must remember, in case it is restarted.
type GuardMemory struct {
	Fired   []string     `json:"fired"` // the keys of the limits that are reached and have been announced
	Paused  []SweepPause `json:"paused"`
	WrapUps []WrapUp     `json:"wrap_ups,omitempty"`
	Told    []string     `json:"told,omitempty"` // the topics of the prompts that the user has been notified of
}

// WrapUp records that a limit has had agents wrap up.
type WrapUp struct {
	Limit string `json:"limit"`
	Until int64  `json:"until"`          // in Unix milliseconds
	Over  bool   `json:"over,omitempty"` // that has passed
}

// SweepPause records that a limit paused a sweep.
type SweepPause struct {
	Limit string `json:"limit"`
	Sweep string `json:"sweep"`
	Store string `json:"store,omitempty"` // the folder that holds it; empty for the one beside this store
}

// GuardMemory returns what the guard stored, or nothing.
func (s Store) GuardMemory() GuardMemory {
	memory, _ := record.Read[GuardMemory](s.Path(guardMemoryFile))
	return memory
}

// SaveGuardMemory stores it. Only the guard calls it.
func (s Store) SaveGuardMemory(memory GuardMemory) error {
	return s.writeFreeingSpace(func() error { return record.Write(s.Path(guardMemoryFile), memory) })
}
