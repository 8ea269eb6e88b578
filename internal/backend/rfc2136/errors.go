package rfc2136

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// What can be wrong with one server. These texts end up in a zone's status, so
// they hold nothing that differs from one try to the next.
var (
	errBadKey = fmt.Errorf("%w: the server does not know the TSIG key (BADKEY); check keyName and algorithm, and that the zone allows the key",
		backend.ErrCredentials)
	errBadSecret = fmt.Errorf("%w: the server has another secret for the TSIG key (BADSIG); copy it into the Secret",
		backend.ErrCredentials)
	errBadTime = fmt.Errorf("%w: the server's clock and ours are over five minutes apart (BADTIME); set them right",
		backend.ErrCredentials)
	errKeyRefused = fmt.Errorf("%w: the server refuses the TSIG key (NOTAUTH); check keyName, algorithm and both clocks, and whether it has another secret",
		backend.ErrCredentials)
	errTicketRefused = fmt.Errorf("%w: the server does not take our Kerberos ticket; check that it allows secure updates, its clock, and that its own principal is DNS/ with the host in servers, or gssTSIG.servicePrincipal",
		backend.ErrCredentials)
	errUnsigned = fmt.Errorf("%w: the reply is not signed; check that the server has the TSIG key",
		backend.ErrCredentials)
	errWrongSignature = fmt.Errorf("%w: the reply's signature is wrong; check that nothing on the way rewrites DNS messages",
		backend.ErrCredentials)

	errGarbled = fmt.Errorf("%w: what it sent is not a DNS reply to our request; check the port, and whether it expects TLS",
		backend.ErrUnreachable)
	errCutShort = fmt.Errorf("%w: the zone transfer was cut short; see the server's log",
		backend.ErrUnreachable)
	errBehind = fmt.Errorf("%w: its copy of the zone is older than one already seen; let it catch up, or list it first if it is now the primary",
		backend.ErrUnreachable)
)

// networkError says why a server could not be talked to, without the local
// port that the net package would name.
func networkError(err error) error {
	var (
		op     *net.OpError
		lookup *net.DNSError
		trust  *tls.CertificateVerificationError
		notTLS tls.RecordHeaderError
	)
	const remedy = "check the address, and that TCP is let through"
	switch {
	case errors.As(err, &trust):
		return fmt.Errorf("%w: %w; check ca.crt and tls.serverName", backend.ErrUnreachable, trust)
	case errors.As(err, &op) && op.Op == "remote error":
		return fmt.Errorf("%w: the server ended the handshake (%w); check tls.crt and tls.key", backend.ErrCredentials, op.Err)
	case errors.As(err, &notTLS):
		return fmt.Errorf("%w: it does not speak TLS; check the port", backend.ErrUnreachable)
	case errors.As(err, &lookup):
		return fmt.Errorf("%w: its name does not resolve; check the spelling", backend.ErrUnreachable)
	case os.IsTimeout(err):
		return fmt.Errorf("%w: timed out; %s", backend.ErrUnreachable, remedy)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, net.ErrClosed),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return fmt.Errorf("%w: it closed the connection; see its log, and check whether it expects TLS", backend.ErrUnreachable)
	case op != nil:
		err = op.Err
	}
	return fmt.Errorf("%w: %w; %s", backend.ErrUnreachable, err, remedy)
}

// failure is why one server was passed over.
type failure struct {
	address string
	err     error
}

// failures is why all of them were.
type failures []failure

func (f failures) Error() string {
	texts := make([]string, len(f))
	for i, failure := range f {
		texts[i] = failure.address + ": " + failure.err.Error()
	}
	return strings.Join(texts, ". ")
}

// Unwrap returns one cause. It prefers the error of a server that answered to that of an
// unreachable one.
func (f failures) Unwrap() error {
	answered := slices.IndexFunc(f, func(f failure) bool { return !errors.Is(f.err, backend.ErrUnreachable) })
	return f[max(answered, 0)].err
}
