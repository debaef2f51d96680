package fleet

import "errors"

// ErrorKind says why a call failed, so that its caller can tell what to do. Test for one with errors.Is.
type ErrorKind string

// The kinds of error. One with no kind is any other failure.
const (
	NotFound    ErrorKind = "not found"
	Ambiguous   ErrorKind = "ambiguous"
	Invalid     ErrorKind = "invalid"     // a value that was given is wrong
	Forbidden   ErrorKind = "forbidden"   // by --read-only, or inside an agent's tool call
	Unreachable ErrorKind = "unreachable" // nothing can get to the session, or to the fleet
	Outdated    ErrorKind = "outdated"    // a plan no longer does what was confirmed, and nothing was done
)

func (k ErrorKind) Error() string { return string(k) }

// With returns an error of the kind.
func (k ErrorKind) With(message string) error { return &Error{Kind: k, Message: message} }

// Error is a failure as a plain value.
type Error struct {
	Kind    ErrorKind
	Field   string // with Invalid, the setting at fault, so that a form can point at it
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether the error is of a kind.
func (e *Error) Is(kind error) bool { return kind == error(e.Kind) }

// AsError turns any error into a plain value that has its whole text, and the first kind that it wraps.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	plain := Error{}
	if inner, ok := errors.AsType[*Error](err); ok {
		plain = *inner
	}
	plain.Message = err.Error()
	return &plain
}
