package needs

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// spy notes how a test would have ended.
type spy struct {
	testing.TB
	ending string
}

func (s *spy) Fatalf(string, ...any) { s.ending = "failed"; runtime.Goexit() }
func (s *spy) Skipf(string, ...any)  { s.ending = "skipped"; runtime.Goexit() }

func TestProgram(t *testing.T) {
	for _, test := range []struct{ name, program, ci, ending, recorded string }{
		{"a program that is there is used", "sh", "true", "", ""},
		{"a user's test is skipped, on record", "no-such-program", "", "skipped", "no-such-program (get it)\n"},
		{"in CI the test fails", "no-such-program", "true", "failed", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			record := filepath.Join(t.TempDir(), "skipped")
			t.Setenv(skippedEnv, record)
			t.Setenv("CI", test.ci)
			s := &spy{TB: t}
			var done sync.WaitGroup
			done.Go(func() { Program(s, test.program, "get it") })
			done.Wait()
			recorded, _ := os.ReadFile(record)
			if s.ending != test.ending || string(recorded) != test.recorded {
				t.Errorf("ended %q and recorded %q, want %q and %q", s.ending, recorded, test.ending, test.recorded)
			}
		})
	}
}
