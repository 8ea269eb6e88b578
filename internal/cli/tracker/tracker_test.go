package tracker

import (
	"io/fs"
	"testing"

	"k8s.io/client-go/rest"
)

func TestANewLoginCountsOnlyForTheSameCluster(t *testing.T) {
	for _, c := range []struct {
		host string
		err  error
		want string
	}{
		{"https://east.example", nil, "new"},
		{"https://west.example", nil, "old"},
		{"https://east.example", fs.ErrNotExist, "old"},
	} {
		names := New(Config{
			REST:   &rest.Config{Host: "https://east.example", BearerToken: "old"},
			Reload: func() (*rest.Config, error) { return &rest.Config{Host: c.host, BearerToken: "new"}, c.err },
		})
		if got := names.currentREST().BearerToken; got != c.want {
			t.Errorf("%+v uses the %s token", c, got)
		}
	}
}
