//go:build !linux

package rig

import "syscall"

// dieWithParent can only leave zonesmith in its parent's process group here,
// where the terminal's Ctrl-C reaches it.
func dieWithParent() *syscall.SysProcAttr { return nil }
