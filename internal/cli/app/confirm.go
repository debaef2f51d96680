package app

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"fleettop/fleet/remote/wire"
	"fleettop/internal/safetext"
)

// Confirm asks a question on the terminal, unless --yes has answered it. Any answer but yes is an error.
func (a *App) Confirm(question string) error { return agreed(a.Ask(question, "y/N")) }

func agreed(answer string, err error) error {
	if err == nil && !IsYes(answer) {
		return errors.New("cancelled; nothing was changed")
	}
	return err
}

// IsYes reports whether an answer, in lower case, agrees.
func IsYes(answer string) bool { return answer == "y" || answer == "yes" }

// Ask returns the answer to a question in lower case. It is empty after Ctrl-C.
func (a *App) Ask(question, choices string) (string, error) {
	if a.Yes {
		return "y", nil
	} else if a.Caller != nil {
		return a.Caller.Ask(wire.Request{Question: question, Choices: choices})
	}
	question = safetext.Block(question)
	keyboard := os.Stdin
	if !IsTerminal(keyboard) && IsTerminal(os.Stderr) { // the input is a pipe, such as a sweep's items
		if tty, err := os.Open("/dev/tty"); err == nil {
			defer tty.Close()
			keyboard = tty
		}
	}
	if !IsTerminal(keyboard) {
		return "", fmt.Errorf("%s\nThere is no terminal to ask on, so nothing was changed; add --yes to go ahead",
			question)
	}
	fmt.Fprint(os.Stderr, question, " ["+choices+"] ")
	interrupt := make(chan os.Signal, 1)
	typed := make(chan string, 1)
	signal.Notify(interrupt, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupt)
	go func() {
		line, _ := bufio.NewReader(keyboard).ReadString('\n')
		typed <- line
	}()
	var answer string
	select {
	case answer = <-typed:
	case <-interrupt:
		fmt.Fprintln(os.Stderr)
	}
	return strings.ToLower(strings.TrimSpace(answer)), nil
}
