// Package hopeless marks the errors that trying again cannot mend: an operator must change
// something first, and the error's text should say what. Whatever retries work asks [Is], and
// gives up at once.
package hopeless

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark returns err, which must not be nil, as a hopeless error with the same text.
func Mark(err error) error { return marked{err} }

// Errorf is fmt.Errorf for a hopeless error.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }

// Is reports whether err is hopeless, or wraps an error that is.
func Is(err error) bool { return errors.As(err, new(marked)) }
