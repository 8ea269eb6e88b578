//go:build !linux

package main

import (
	"errors"
	"syscall"
	"time"
)

func supported() error {
	return errors.New("it reads CPU time and memory as only Linux gives them; run it there")
}

func dieWithParent() *syscall.SysProcAttr { return nil }

func (p *process) cpu() (time.Duration, error) { return 0, supported() }

func nap(d time.Duration) { time.Sleep(d) }
