package cli

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/zonesmith/zonesmith/internal/controller"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
)

const (
	maxRateLimit = 1_000_000
	// maxSecretFile is far more than cookie secrets take.
	maxSecretFile = 4096
)

// dnsFlags are the name server's rate limit, cookies, TCP limits and drain time.
type dnsFlags struct {
	options    nameserver.Options
	exempt     []string
	secretFile string
	drain      time.Duration
}

func (d *dnsFlags) register(f *pflag.FlagSet) {
	rate, tcp := &d.options.RateLimit, &d.options.TCP
	f.IntVar(&rate.PerSecond, "dns-rate-limit", 0, "like UDP replies that one network may get each second; 0 is no limit")
	f.IntVar(&rate.Slip, "dns-rate-limit-slip", 2, "send one in so many limited replies truncated, so that a real client turns to TCP; 0 drops all")
	f.StringSliceVar(&d.exempt, "dns-rate-limit-exempt", nil, "client ranges that the rate limit leaves alone")
	f.StringVar(&d.secretFile, "dns-cookie-secret-file", "", "file with the DNS cookie secrets that replicas share (default: a random one for each)")
	f.IntVar(&tcp.Connections, "dns-tcp-connections", nameserver.DefaultTCPConnections, "most TCP connections that the name server keeps open")
	f.IntVar(&tcp.ConnectionsPerClient, "dns-tcp-connections-per-client", nameserver.DefaultTCPConnectionsPerClient, "most of those from one address")
	f.DurationVar(&tcp.Idle, "dns-tcp-idle", nameserver.DefaultTCPIdle, "how long a TCP client may take to send a message, or to take one")
	f.DurationVar(&d.drain, "dns-drain", 0, "how long the name server goes on answering after SIGTERM, while /readyz fails")
}

func (d *dnsFlags) apply(o *controller.Options) (err error) {
	rate, tcp := &d.options.RateLimit, d.options.TCP
	switch {
	case rate.PerSecond < 0 || rate.PerSecond > maxRateLimit:
		return fmt.Errorf("--dns-rate-limit must be from 1 to %d, or 0 for no limit", maxRateLimit)
	case rate.Slip < 0:
		return errors.New("--dns-rate-limit-slip cannot be negative; give 0 to drop every limited reply")
	case tcp.Connections < 1 || tcp.ConnectionsPerClient < 1:
		return errors.New("--dns-tcp-connections and --dns-tcp-connections-per-client must be at least 1, since DNS needs TCP")
	case tcp.Idle < 100*time.Millisecond:
		return errors.New("--dns-tcp-idle must be at least 100ms")
	case d.drain < 0:
		return errors.New("--dns-drain cannot be negative; give 0s to stop at once")
	}
	for _, text := range d.exempt {
		prefix, err := netip.ParsePrefix(text)
		if err != nil || prefix.Addr().Is4In6() {
			return fmt.Errorf("--dns-rate-limit-exempt: %q is not a range; give one such as 10.0.0.0/8", text)
		}
		rate.Exempt = append(rate.Exempt, prefix)
	}
	if d.secretFile != "" {
		if d.options.CookieSecrets, err = readCookieSecrets(d.secretFile); err != nil {
			return fmt.Errorf("--dns-cookie-secret-file: %w", err)
		}
	}
	o.DNS, o.DNSDrain = d.options, d.drain
	return nil
}

func readCookieSecrets(path string) (cookie.Secrets, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxSecretFile))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return cookie.Parse(string(text))
}
