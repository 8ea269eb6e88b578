package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/zonesmith/zonesmith/test/rig"
)

// process is a running subject. It logs to a file, so that the harness spends nothing
// on reading it.
type process struct {
	pid     int
	started time.Time
	logPath string
	// stop may be called again. How the process ends is not what is measured.
	stop func()
	// kill takes the place of stop.
	kill func()
}

// launch calls died if the process exits before it is stopped.
func launch(command []string, logPath string, died func(error)) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], command[1:]...)
	// The caller's environment could lead to a real cluster or cloud account.
	cmd.Env = []string{"HOME=/no-home", "AWS_EC2_METADATA_DISABLED=true"}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, dieWithParent()
	p := &process{started: time.Now(), logPath: logPath}
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return nil, err
	}
	p.pid = cmd.Process.Pid

	stopping, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // The state says the same.
		select {
		case <-stopping:
		default:
			died(fmt.Errorf("it exited by itself: %s", cmd.ProcessState))
		}
	}()
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		_ = cmd.Process.Signal(syscall.SIGTERM) // It fails only if the process is gone.
		defer time.AfterFunc(rig.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		<-exited
	})
	p.kill = func() {
		close(stopping)
		_ = cmd.Process.Kill() // It fails only if the process is gone.
		<-exited
	}
	return p, nil
}

func (p *process) logTail() string {
	text, _ := os.ReadFile(p.logPath) // It only adds to an error.
	lines := strings.SplitAfter(string(text), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "")
}

// memory returns the resident set, its peak and its anonymous part, in bytes.
func (p *process) memory() (resident, peak, anonymous int, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	if err != nil {
		return 0, 0, 0, err
	}
	field := func(name string) (kB int) {
		_, rest, _ := strings.Cut(string(status), name)
		_, scanErr := fmt.Sscan(rest, &kB)
		err = errors.Join(err, scanErr)
		return kB
	}
	resident, peak, anonymous = field("VmRSS:")<<10, field("VmHWM:")<<10, field("RssAnon:")<<10
	return resident, peak, anonymous, err
}
