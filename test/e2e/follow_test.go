package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
	"github.com/zonesmith/zonesmith/test/rig"
)

func (s *script) follow(args []string) error {
	cmd := exec.Command(string(s.binary), s.parse(nil, args, 1, many)...)
	cmd.Dir, cmd.Env = s.MkAbs("."), []string{"HOME=/no-home", "KUBECONFIG=" + s.Getenv("KUBECONFIG")}
	s.followed = filepath.Join(s.t.TempDir(), "output")
	process, err := subprocess.Start(cmd, s.followed)
	if err == nil {
		s.Defer(process.Kill)
	}
	return err
}

func (s *script) printed(args []string) error {
	pattern := s.regexp("(?m)" + s.parse(nil, args, 1, 1)[0])
	return rig.Eventually(s.ctx, func() error {
		output, err := os.ReadFile(s.followed)
		if err == nil && !pattern.Match(output) {
			return fmt.Errorf("the output does not match %s:\n%s", pattern, output)
		} else if err == nil {
			_, err = s.Stdout().Write(output)
		}
		return err
	})
}
