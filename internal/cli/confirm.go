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
	if !isTerminal(os.Stdin) {
		return fmt.Errorf("%s\nThere is no terminal to ask on, so nothing was changed; add --yes to go ahead", question)
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	interrupt, typed := make(chan os.Signal, 1), make(chan string, 1)
	signal.Notify(interrupt, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupt)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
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
