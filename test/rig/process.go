package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is one "zonesmith run", or one zonesmith-nodes.
type Process struct {
	cmd    *exec.Cmd
	health string
	log    logBuffer
	// running ends when the process has exited; err is set by then.
	running context.Context
	err     error
}

// Start runs zonesmith without leader election. Later flags override earlier
// ones, so the caller's can change anything.
func (b Binary) Start(kubeconfig string, listen Addresses, flags ...string) (*Process, error) {
	args := append([]string{
		"run",
		"--kubeconfig=" + kubeconfig,
		"--system-namespace=" + SystemNamespace,
		"--dns-address=" + listen.DNS.String(),
		"--health-address=" + listen.Health.String(),
		"--metrics-address=" + listen.Metrics.String(),
		"--leader-elect=false",
	}, flags...)
	return launch(exec.Command(string(b), args...), listen)
}

// isolation replaces the caller's environment, which could lead to a real cluster or cloud account.
var isolation = []string{"HOME=/no-home", "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0"}

func launch(cmd *exec.Cmd, listen Addresses, env ...string) (*Process, error) {
	p := &Process{cmd: cmd, health: "http://" + listen.Health.String()}
	p.cmd.Env = append(env, isolation...)
	p.cmd.Stderr = &p.log
	p.cmd.SysProcAttr = dieWithParent()
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("start zonesmith: %w", err)
	}
	running, exited := context.WithCancel(context.Background())
	p.running = running
	go func() {
		p.err = p.cmd.Wait()
		exited()
	}()
	return p, nil
}

// WaitUntilReady returns once /readyz says yes, or the process exits.
func (p *Process) WaitUntilReady(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.running, func() { cancel(p.unexpectedExit()) })()

	client := http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	return Eventually(ctx, func() error {
		response, err := client.Get(p.health + "/readyz")
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			err = fmt.Errorf("/readyz answers %s", response.Status)
		}
		return errors.Join(err, response.Body.Close())
	})
}

// Exited is closed when the process has exited, for whatever reason.
func (p *Process) Exited() <-chan struct{} { return p.running.Done() }

// ExitCode waits for the process to exit. It is -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.Exited()
	return p.cmd.ProcessState.ExitCode()
}

// Log returns what the process has written to standard error so far.
func (p *Process) Log() string { return p.log.String() }

// Stop asks the process to stop, and returns an error unless it was running
// and exits cleanly.
func (p *Process) Stop() error {
	if err := p.end(syscall.SIGTERM); err != nil {
		return err
	}
	if p.err != nil {
		return fmt.Errorf("zonesmith did not stop cleanly: %w", p.err)
	}
	return nil
}

// Drain sends SIGTERM, and does not wait.
func (p *Process) Drain() error { return p.cmd.Process.Signal(syscall.SIGTERM) }

// Kill is kill -9. It returns an error unless the process was running.
func (p *Process) Kill() error { return p.end(syscall.SIGKILL) }

// Freeze is kill -STOP: the process does nothing until Thaw, while its clocks run on.
func (p *Process) Freeze() error { return p.cmd.Process.Signal(syscall.SIGSTOP) }

// Thaw wakes a frozen process.
func (p *Process) Thaw() error { return p.cmd.Process.Signal(syscall.SIGCONT) }

func (p *Process) end(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil {
		return p.unexpectedExit()
	}
	kill := time.AfterFunc(Patience, func() { _ = p.cmd.Process.Kill() })
	defer kill.Stop()
	<-p.Exited()
	if strings.Contains(p.Log(), "WARNING: DATA RACE") {
		return errors.New("zonesmith has a data race")
	}
	return nil
}

func (p *Process) unexpectedExit() error {
	return fmt.Errorf("zonesmith exited by itself, with status %d", p.ExitCode())
}

// logBuffer can be read while it is written to.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
