//go:build !linux

package subprocess

import "syscall"

// dieWithParent has no equivalent here; the terminal's Ctrl-C reaches the server.
func dieWithParent() *syscall.SysProcAttr { return nil }
