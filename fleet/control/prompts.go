package control

import (
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// openPrompt is a prompt for which a hook awaits an answer.
type openPrompt struct {
	fleet.Prompt
	Hook fleet.ProcessID `json:"hook"` // it is closed once this process has gone
}

// NotePrompt records who has put a prompt to the user. The call itself is kept only while it is open.
func (s Store) NotePrompt(prompt fleet.Prompt) error {
	prompt.Body = ""
	return record.Write(s.Path(askingDir, record.FileName(prompt.Thread)), prompt)
}

// ForgetPrompt records that a thread's prompt was answered through the hook.
func (s Store) ForgetPrompt(thread string) error {
	return record.Remove(s.Path(askingDir, record.FileName(thread)))
}

// OpenPrompt shows that this process awaits an answer to a prompt, as a letter to the request that it returns.
func (s Store) OpenPrompt(prompt fleet.Prompt) (request string, close func(), err error) {
	prompt.Request = rand.Text()
	path := s.Path(openDir, prompt.Request)
	self, err := proc.Of(os.Getpid())
	err = errors.Join(err, record.Write(path, openPrompt{prompt, self}))
	return prompt.Request, func() { s.Fault("close a prompt", record.Remove(path)) }, err
}

func (p openPrompt) awaited() bool { return proc.Check(p.Hook, time.Time{}) == proc.Alive }

// prompts lists the open prompts, newest first, and then the last that each other thread has put.
func (r *Reader) prompts() (prompts []fleet.Prompt) {
	open, _ := r.open.Read(r.store.Path(openDir))
	for _, each := range open {
		if each.awaited() {
			prompts = append(prompts, each.Prompt)
		}
	}
	slices.SortFunc(prompts, func(a, b fleet.Prompt) int { return b.At.Compare(a.At) })
	noted, _ := r.asking.Read(r.store.Path(askingDir))
	isOpen := func(noted fleet.Prompt) bool {
		return slices.ContainsFunc(prompts, func(p fleet.Prompt) bool {
			return p.Thread == noted.Thread && p.At.Equal(noted.At)
		})
	}
	return append(prompts, slices.DeleteFunc(noted, isOpen)...)
}
