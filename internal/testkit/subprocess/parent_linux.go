package subprocess

import "syscall"

// dieWithParent keeps a killed test from leaving a server running.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
