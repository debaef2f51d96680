package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"fleettop/internal/safetext"
)

// confirm asks a question on the terminal, unless --yes has answered it. Any answer but yes is an error.
func (a *app) confirm(question string) error {
	if a.yes {
		return nil
	}
	question = safetext.Block(question)
	keyboard := os.Stdin
	if !isTerminal(keyboard) && isTerminal(os.Stderr) { // the input is a pipe, such as a sweep's items
		if tty, err := os.Open("/dev/tty"); err == nil {
			defer tty.Close()
			keyboard = tty
		}
	}
	if !isTerminal(keyboard) {
		return fmt.Errorf("%s\nThere is no terminal to ask on, so nothing was changed; add --yes to go ahead", question)
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	interrupt, typed := make(chan os.Signal, 1), make(chan string, 1)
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
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New("cancelled; nothing was changed")
	}
	return nil
}
