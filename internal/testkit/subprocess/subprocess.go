// Package subprocess runs another project's server for a test, and does not let it
// outlive the test.
package subprocess

import (
	"os"
	"os/exec"
)

// Process is a server that has been started.
type Process struct {
	process *os.Process
	exited  chan struct{}
}

// Start runs a command, and appends all that it prints to the file at logPath.
func Start(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, dieWithParent()
	err = cmd.Start()
	_ = log.Close() // The server has its own copy.
	if err != nil {
		return nil, err
	}
	p := &Process{process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says why.
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed once the server has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill ends the server as a crash would, and waits for that. It may be called again.
func (p *Process) Kill() {
	_ = p.process.Kill() // It fails only if the process is gone.
	<-p.exited
}
