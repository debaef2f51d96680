package app

import (
	"errors"
	"fmt"
)

// UsageError is a mistake in a command's arguments that its own code finds.
type UsageError struct{ Cause error }

func (e UsageError) Error() string { return e.Cause.Error() }

// WrongUsage returns an error for which the exit status is 2.
func WrongUsage(message string) error { return UsageError{errors.New(message)} }

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("failed")

// ExitStatus is the failure of a command on a host, which has said why.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }
