package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

const startTimeout = time.Minute

// bench is the servers that run, and their files.
type bench struct {
	dir                    string
	names                  int
	serverCPUs, clientCPUs []string
	servers                []*server
}

// server is a process group, since NSD forks.
type server struct {
	name   string
	addr   netip.AddrPort
	group  int
	exited chan struct{}
}

func newBench(names int) (*bench, error) {
	cpus, err := allowedCPUs()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "benchdns")
	if err != nil {
		return nil, err
	}
	b := &bench{dir: dir, names: names, serverCPUs: cpus[:max(len(cpus)/2, 1)], clientCPUs: cpus[len(cpus)/2:]}
	err = b.write("zone", zoneFile(names))
	for _, load := range loads() {
		err = errors.Join(err, b.write(load.name, load.queries(names)))
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, text string) error {
	return os.WriteFile(b.path(name), []byte(text), 0o600)
}

// close has nobody to tell of a process or a file that is gone already.
func (b *bench) close() {
	for _, s := range b.servers {
		_ = syscall.Kill(-s.group, syscall.SIGKILL)
		<-s.exited
	}
	_ = os.RemoveAll(b.dir)
}

// start returns once the server answers for the zone's last name.
func (b *bench) start(ctx context.Context, name string) error {
	program, ok := programs()[name]
	if !ok {
		return errors.New("there is no such server; choose from Zonesmith, BIND, Knot and NSD")
	}
	addr, err := new(loopback.Ports).Reserve() // It is kept until the benchmark ends.
	if err != nil {
		return err
	}
	place := placement{Dir: b.dir, Config: b.path(name + ".conf"), Zone: b.path("zone"), Port: addr.Port(), Workers: len(b.serverCPUs), Names: b.names}
	if err := b.write(name+".conf", place.fill(program.config)); err != nil {
		return err
	}
	var args []string
	for _, arg := range program.command[1:] {
		args = append(args, place.fill(arg))
	}
	cmd, err := pinned(ctx, b.serverCPUs, program.command[0], program.install, args...)
	if err != nil {
		return err
	}
	log, err := os.Create(b.path(name + ".log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // The server has its own copy.
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	s := &server{name: name, addr: addr, group: cmd.Process.Pid, exited: make(chan struct{})}
	b.servers = append(b.servers, s)
	go func() {
		_ = cmd.Wait() // The log says why.
		close(s.exited)
	}()
	if err := s.await(ctx, host(b.names-1).Name.FQDN()); err != nil {
		text, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%w\n%s", err, text)
	}
	return nil
}

func (s *server) await(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for poll := time.Tick(20 * time.Millisecond); ; {
		reply, err := dns.ExchangeContext(ctx, new(dns.Msg).SetQuestion(name, dns.TypeA), s.addr.String())
		if err == nil && len(reply.Answer) == 1 {
			return nil
		}
		select {
		case <-poll:
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p placement) fill(text string) string {
	var out strings.Builder
	_ = template.Must(template.New("").Parse(text)).Execute(&out, p) // The server refuses what is cut short.
	return out.String()
}

// pinned returns a command that runs on these CPUs only.
func pinned(ctx context.Context, cpus []string, program, install string, args ...string) (*exec.Cmd, error) {
	// Servers are installed in sbin, which most users' PATH lacks.
	for _, dir := range []string{"", "/usr/sbin/", "/usr/local/sbin/"} {
		if path, err := exec.LookPath(dir + program); err == nil {
			return exec.CommandContext(ctx, "taskset", append([]string{"--cpu-list", cpuList(cpus), path}, args...)...), nil
		}
	}
	return nil, fmt.Errorf("%s is missing; get it with: %s", program, install)
}

func cpuList(cpus []string) string { return strings.Join(cpus, ",") }
