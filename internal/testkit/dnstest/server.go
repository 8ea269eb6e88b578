package dnstest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
)

const (
	startTimeout = time.Minute
	logLines     = 30
)

// zoneHeader names a server outside the zone, so that no glue is needed.
const zoneHeader = `$TTL 300
@ SOA ns.example.net. hostmaster.example.net. 1 3600 600 86400 60
@ NS ns.example.net.
`

// Server is a running, or stopped, DNS server.
type Server struct {
	// Addr is where the server listens. It stays the same across restarts.
	Addr netip.AddrPort
	// TLSAddr is where it listens for TLS, and Certificate is what it presents
	// there, in PEM: self-signed, for 127.0.0.1.
	TLSAddr     netip.AddrPort
	Certificate []byte
	// APIAddr is where the HTTP API listens.
	APIAddr netip.AddrPort
	// Access may be changed, and then takes effect at the next Restart.
	Access

	program Program
	options Options
	dir     string
	admin   Key // signs Edit and Dump
	ports   loopback.Ports
	process *subprocess.Process
}

// Start returns once the server answers for all its zones. The context bounds
// only that; the server runs until Close.
func (p Program) Start(ctx context.Context, options Options) (*Server, error) {
	if options.Key == (Key{}) {
		options.Key = NewKey()
	}
	if len(options.Zones) == 0 {
		options.Zones = map[record.Name]string{"example.com": ""}
	}
	// A test's own directory can be too long a path for a control socket.
	dir, err := os.MkdirTemp("", "dnstest")
	if err != nil {
		return nil, err
	}
	s := &Server{Access: options.Access, program: p, options: options, dir: dir, admin: newKey("admin")}
	if s.Addr, err = s.ports.Reserve(); err == nil {
		err = s.writeZones()
	}
	if err == nil {
		err = s.Restart(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Restart stops the server if it runs, and starts it with the records it had.
func (s *Server) Restart(ctx context.Context) error {
	s.Stop()
	if err := s.start(ctx); err != nil {
		s.Stop()
		return fmt.Errorf("start %s: %w\n%s", s.program.Name, err, s.Log())
	}
	return nil
}

// Stop ends the server as a crash would.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Close stops the server, releases its ports and removes its files.
func (s *Server) Close() error {
	s.Stop()
	s.ports.Release()
	return os.RemoveAll(s.dir)
}

// Log returns the last lines that the server has logged.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.path("log")) // There is none before the first start.
	lines := strings.SplitAfter(string(text), "\n")
	return strings.Join(lines[max(0, len(lines)-logLines):], "")
}

func (s *Server) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	args, err := s.program.configure(ctx, s)
	if err != nil {
		return err
	}
	if s.options.TLS && !s.TLSAddr.IsValid() {
		return errors.New("it cannot serve TLS")
	}
	cmd := exec.Command(args[0], args[1:]...)
	// Kerberos is to read nothing of this machine's, and to keep its replay cache here.
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "KRB5_CONFIG="+os.DevNull, "KRB5RCACHEDIR="+s.dir)
	if s.process, err = subprocess.Start(cmd, s.path("log")); err != nil {
		return err
	}
	return s.awaitZones(ctx)
}

func (s *Server) awaitZones(ctx context.Context) error {
	poll := time.Tick(10 * time.Millisecond)
	for zone := range s.options.Zones {
		for err := s.serves(ctx, zone); err != nil; err = s.serves(ctx, zone) {
			select {
			case <-poll:
			case <-s.process.Exited():
				return errors.New("it exited")
			case <-ctx.Done():
				return fmt.Errorf("wait for %s: %w", zone, err)
			}
		}
	}
	return nil
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) writeZones() error {
	for zone, records := range s.options.Zones {
		text := "$ORIGIN " + zone.FQDN() + "\n" + zoneHeader + records + "\n"
		if err := os.WriteFile(s.path(zoneFile(zone)), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// settings is what the configuration templates see.
type settings struct {
	Options
	Dir                    string
	Port, TLSPort, APIPort uint16
	Admin                  Key
}

// render writes one of the server's files from a template.
func (s *Server) render(name, text string) error {
	data := settings{Options: s.options, Dir: s.dir, Port: s.Addr.Port(), TLSPort: s.TLSAddr.Port(), APIPort: s.APIAddr.Port(), Admin: s.admin}
	data.Access = s.Access
	var out bytes.Buffer
	if err := template.Must(template.New(name).Funcs(template.FuncMap{"zoneFile": zoneFile}).Parse(text)).Execute(&out, data); err != nil {
		return err
	}
	return os.WriteFile(s.path(name), out.Bytes(), 0o600)
}

// zoneFile returns the name of a zone's file. A classless reverse zone has a slash in its domain.
func zoneFile(zone record.Name) string { return strings.ReplaceAll(string(zone), "/", "_") + ".zone" }
