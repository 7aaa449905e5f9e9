// Package guard restores the terminal after a death that the process cannot
// handle itself: a panic that no goroutine recovers, a fatal error of the
// runtime, or SIGKILL. The guard is the same program run again, asleep on a pipe.
package guard

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/term"
)

// name is the guard's argv[0], by which it knows itself.
const name = "basalt-terminal-guard"

// The descriptors that Start hands over, beside the terminal as stdin and stdout.
const crashFD, readyFD = 3, 4

// reset leaves the alternate screen, shows the cursor and ends bracketed paste.
const reset = "\x1b[0m\x1b[?1049l\x1b[?25h\x1b[?2004l"

func init() {
	if len(os.Args) > 0 && os.Args[0] == name {
		keepWatch(os.NewFile(crashFD, "crash"), os.NewFile(readyFD, "ready"))
		os.Exit(0)
	}
}

// Start starts the guard, which remembers the present modes of the terminal on stdin and stdout.
// dismiss ends the guard, and leaves the terminal alone.
func Start() (dismiss func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	crashes, report, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close() // the runtime keeps a copy
	defer crashes.Close()
	await, ready, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer await.Close()

	guard := &exec.Cmd{Path: self, Args: []string{name}, Stdin: os.Stdin, Stdout: os.Stdout, ExtraFiles: []*os.File{crashes, ready}}
	if err := errors.Join(guard.Start(), ready.Close()); err != nil {
		return nil, fmt.Errorf("start the terminal's guard: %w", err)
	}
	dismiss = func() {
		_ = guard.Process.Kill() // it has ended already if the terminal has
		_ = guard.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}
	_, err = io.Copy(io.Discard, await)
	err = errors.Join(err, debug.SetCrashOutput(report, debug.CrashOptions{}))
	if err != nil {
		dismiss()
		return nil, err
	}
	return dismiss, nil
}

// keepWatch waits for the first byte of a crash report, or for the pipe to close.
// Either comes before the shell learns of the death. Its errors go unreported:
// they all mean that there is no terminal left.
func keepWatch(crashes, ready *os.File) {
	signal.Ignore(syscall.SIGTTOU, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	modes, err := term.GetState(syscall.Stdin)
	ready.Close()
	if err != nil {
		return
	}
	first := make([]byte, 1)
	n, _ := crashes.Read(first)
	_ = term.Restore(syscall.Stdin, modes)
	_, _ = os.Stdout.WriteString(reset + string(first[:n]))
	_, _ = io.Copy(os.Stdout, crashes)
}
