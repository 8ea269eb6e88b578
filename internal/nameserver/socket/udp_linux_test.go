package socket

import (
	"errors"
	"net"
	"syscall"
	"testing"
)

// An mDNS responder shares port 5353 in this way.
func TestPortThatAnotherProgramWouldShareIsInUse(t *testing.T) {
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error { return control(raw, sharePort) }}
	other, err := config.ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, other.Close()) }()
	if _, err := Listen(other.LocalAddr().String()); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("Listen = %v, want EADDRINUSE", err)
	}
}
