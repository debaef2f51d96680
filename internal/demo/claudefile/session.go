// Package claudefile writes transcripts and their side files as Claude Code 2.1.358 does,
// for the demo, its stand-in worker, the benchmarks and the tests.
package claudefile

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fleettop/internal/plainjson"
)

// Version is the release of Claude Code whose format is written.
const Version = "2.1.358"

// Session writes the files of one session. It is not safe for concurrent use.
type Session struct {
	ID      string
	Cwd     string
	Version string
	Tmux    string // its pane, if it runs in one
	Socket  string // on which it takes messages
	Main    *Thread
	Now     func() time.Time // stamps each record

	root    string
	base    string // the main transcript's path without .jsonl, which is also the session's folder
	started time.Time
	err     error
}

// NewSession prepares to write a session under a Claude folder, or to add to one that exists.
func NewSession(root, cwd, id string) *Session {
	project := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, cwd)
	const longestName = 200
	project = project[:min(len(project), longestName)]
	return NewSessionIn(root, project, cwd, id)
}

// NewSessionIn is NewSession with a name for the project's folder.
func NewSessionIn(root, project, cwd, id string) *Session {
	s := &Session{
		ID: id, Cwd: cwd, Version: Version, Now: time.Now, root: root,
		base: filepath.Join(root, "projects", project, id),
	}
	s.Main = &Thread{session: s, Path: s.base + ".jsonl"}
	return s
}

// Err is the first error in writing any of the session's files.
func (s *Session) Err() error { return s.err }

// Title names the session.
func (s *Session) Title(title string) {
	appendLine(s, s.Main.Path, struct {
		Type      string `json:"type"`
		Title     string `json:"customTitle"`
		SessionID string `json:"sessionId"`
	}{"custom-title", title, s.ID})
}

// Notification is the word that a background agent or workflow has ended.
type Notification struct {
	TaskID, CallID, Status, Summary, Result string
}

func (n Notification) String() string {
	return fmt.Sprintf("<task-notification>\n<task-id>%s</task-id>\n<tool-use-id>%s</tool-use-id>\n"+
		"<status>%s</status>\n"+
		"<summary>%s</summary>\n<result>%s</result>\n</task-notification>", n.TaskID, n.CallID, n.Status,
		n.Summary, n.Result)
}

// Notify queues a notification. At any depth, that goes in the main transcript.
func (s *Session) Notify(n Notification) {
	appendLine(s, s.Main.Path, struct {
		Type      string `json:"type"`
		Operation string `json:"operation"`
		Timestamp string `json:"timestamp"`
		SessionID string `json:"sessionId"`
		Content   string `json:"content"`
	}{"queue-operation", "enqueue", s.timestamp(), s.ID, n.String()})
}

func (s *Session) timestamp() string { return s.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func appendLine[T any](s *Session, path string, value T) { write(s, path, os.O_APPEND, value) }

// rewrite replaces a file's content in place, as Claude Code does with its small files.
func rewrite[T any](s *Session, path string, value T) { write(s, path, os.O_TRUNC, value) }

func write[T any](s *Session, path string, mode int, value T) {
	open := func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600) }
	file, err := open()
	if os.IsNotExist(err) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		file, err = open()
	}
	if err == nil {
		_, err = file.Write(append(JSON(value), '\n'))
		err = cmp.Or(err, file.Close())
	}
	s.err = cmp.Or(s.err, err)
}

// JSON encodes a value as JavaScript would, with < and > left as they are.
func JSON[T any](value T) json.RawMessage {
	text, err := plainjson.Marshal(value)
	if err != nil {
		panic(err) // only for a type that has no JSON form
	}
	return text
}

// NewUUID returns an id for a session or a record.
func NewUUID() string {
	h := randomHex(32)
	return h[:8] + "-" + h[8:12] + "-4" + h[13:16] + "-8" + h[17:20] + "-" + h[20:]
}

func randomHex(digits int) string {
	random := make([]byte, (digits+1)/2)
	rand.Read(random)
	return hex.EncodeToString(random)[:digits]
}

func newAPIID(kind string) string { return kind + "_01" + rand.Text()[:22] }
