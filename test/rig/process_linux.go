package rig

import "syscall"

// dieWithParent keeps a killed test from leaving zonesmith running. A process
// group of its own spares it the terminal's Ctrl-C: its parent stops it.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
