package main

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func supported() error { return nil }

// dieWithParent keeps a killed run from leaving a subject behind. A process group of
// its own spares it the terminal's Ctrl-C: its parent stops it.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// cpu returns the time that a process has run, in all its threads. Unlike /proc, its
// clock does not count in ticks of 10 ms.
func (p *process) cpu() (time.Duration, error) {
	// The clock's ID is what clock_getcpuclockid(3) would return.
	const scheduled = 2
	var t unix.Timespec
	err := unix.ClockGettime(int32(^p.pid<<3|scheduled), &t)
	return time.Duration(t.Nano()), err
}

// nap sleeps for less than a millisecond, which Go's timers would round up.
func nap(d time.Duration) {
	t := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&t, nil) // A signal only cuts it short.
}
