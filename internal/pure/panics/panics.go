// Package panics turns panics into errors. One in a goroutine of its own would
// end the process, and leave the terminal raw.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Run returns the error of work, or its panic with the stack.
func Run(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
