package main

import (
	"bufio"
	"context"
	"os"
	"syscall"
)

// The lines that standard input may hold. Each is answered with one line.
const (
	haltCommand   = "halt"
	resumeCommand = "resume"
	haltedReply   = "halted"
)

// commands passes on the lines of standard input, and calls end when it is closed.
func commands(end context.CancelFunc) <-chan string {
	lines := make(chan string)
	go func() {
		defer end()
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text()
		}
	}()
	return lines
}

// halt ends the control plane as a crash would, by replacing this process with one
// that waits to resume it. kube-apiserver cannot run twice in one process.
func halt(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(self, append(os.Args, "-halted-in="+dir), os.Environ())
}
