package manifest

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// allocated returns how many bytes a function allocates, which bounds the memory that it needs.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestInputOverALimitIsRefusedBeforeItExpands(t *testing.T) {
	anchor := func(size, uses int) string {
		return a + "x: &x " + strings.Repeat("x", size) + "\ny: [" + strings.Repeat("*x, ", uses) + "]\n"
	}
	nested := a + "l0: &l0 [x, x]\n"
	for i := range 80 {
		nested += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	const expands = "YAML aliases expand the input by more than 16 MiB"
	for name, test := range map[string]struct {
		input io.Reader
		want  string
	}{
		"a large file":              {endless{}, "f is larger than 64 MiB; split it"},
		"a large anchor":            {strings.NewReader(anchor(500_000, 4000)), expands},
		"anchors within anchors":    {strings.NewReader(nested), expands},
		"anchors in many documents": {strings.NewReader(strings.Repeat(anchor(10_000, 100)+"---\n", 100)), expands},
		"a long list":               {strings.NewReader(a + "x: [" + strings.Repeat("1,", maxEntries) + "]"), "more than 1000000 lines and list entries"},
		"many documents":            {strings.NewReader(strings.Repeat("a\n---\n", maxDocuments+1)), "more than 250000 objects"},
		"many items":                {strings.NewReader(`{"apiVersion":"v1","kind":"List","items":[` + strings.Repeat("1,", maxDocuments) + "1]}"), "more than 250000 objects"},
		"deep values":               {strings.NewReader(a + "x: " + strings.Repeat("[", 20_000)), "exceeded max depth of 10000"},
	} {
		var got string
		if size := allocated(func() { got = describe(test.input) }); size > 512<<20 || !strings.Contains(got, test.want) {
			t.Errorf("%s: allocated %d MiB and got %.200s, want %s", name, size>>20, got, test.want)
		}
	}
}
