package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"fleettop/internal/record"
)

// Letter is the user's word to a prompt, a thread or a relay, or a relay's receipt for one.
type Letter struct {
	ID      string   `json:"id"`
	Text    string   `json:"text,omitempty"` // a message, the reason for a denial, or why a message was not delivered
	Allow   bool     `json:"allow,omitempty"`
	Answers []string `json:"answers,omitempty"`
	Agent   string   `json:"agent,omitempty"` // for whom a relay is to pass it on; empty for the main thread
}

// Post leaves a letter for whoever has an address, and returns its id.
func (s Store) Post(to string, letter Letter) (id string, err error) {
	letter.ID = fmt.Sprintf("%s,%d-%.6s", record.FileName(to), time.Now().UnixNano(), rand.Text())
	return letter.ID, s.Locked(func() error {
		write := func() error { return record.Write(s.Path(mailDir, letter.ID), letter) }
		return errors.Join(s.writeFreeingSpace(write), s.setFlag(ArmedFlag, true))
	})
}

// Collect takes the letters to an address, oldest first. Each is taken once, or else withdrawn.
func (s Store) Collect(address string) (letters []Letter) {
	names := record.Names(s.Path(mailDir))
	slices.Sort(names)
	for _, name := range names {
		if !strings.HasPrefix(name, record.FileName(address)+",") {
			continue
		}
		if letter, err := record.Read[Letter](s.Path(mailDir, name)); err == nil && s.withdraw(name) {
			letters = append(letters, letter)
		}
	}
	return letters
}

func (s Store) withdraw(id string) bool {
	if os.Remove(s.Path(mailDir, id)) != nil {
		return false
	}
	s.Fault("update the hook's flags", s.Locked(s.updateFlags))
	return true
}

// Recall takes a letter back unless it is collected in time, and reports whether it did.
func (s Store) Recall(ctx context.Context, id string, patience time.Duration) bool {
	Await(ctx, patience, func() bool { return !s.Has(mailDir + "/" + id) })
	return s.withdraw(id)
}

// Await reports whether a condition came to hold in time.
func Await(ctx context.Context, patience time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}
