package history

import (
	"encoding/json"
	"strings"
	"time"
)

// A key begins with the kind of its entry.
const (
	sessionKind  = 's' // then the Claude folder, a NUL and the id: see encode
	projectKind  = 'p' // then the project's folder under projects/: a Project
	worktreeKind = 'w' // then the worktree: the folder that it is of
	readingKind  = 'r' // then the Claude folder: a reading
)

func keyOf(kind rune, name string) string { return string(kind) + name }

type sessionKey struct{ root, id string }

func (k sessionKey) String() string { return keyOf(sessionKind, k.root+"\x00"+k.id) }

func parseSessionKey(key string) sessionKey {
	root, id, _ := strings.Cut(key[1:], "\x00")
	return sessionKey{root, id}
}

// Project says what state of a project's files the history has all of, so that they need not be read again.
type Project struct {
	Stamp        uint64 `json:"stamp"`
	DamagedFiles int    `json:"damaged_files,omitempty"`
	DamagedLines int    `json:"damaged_lines,omitempty"`
}

// reading says when all of a Claude folder was last kept.
type reading struct {
	At     time.Time `json:"at"`
	Pauses []Pause   `json:"pauses,omitempty"` // those of over a day, oldest first
}

// Pause is a time in which nothing kept all of a Claude folder.
type Pause struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

func fromJSON[T Project | reading](data []byte) (value T) {
	_ = json.Unmarshal(data, &value) // a missing entry is the zero value
	return value
}
