package exposure

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/lease"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// forbidding refuses every list until a time.
type forbidding struct {
	client.Client
	until time.Time
	lists int
}

func (f *forbidding) List(context.Context, client.ObjectList, ...client.ListOption) error {
	if f.lists++; time.Now().Before(f.until) {
		return apierrors.NewForbidden(schema.GroupResource{Resource: "serviceexposures"}, "", errors.New("no role allows it"))
	}
	return nil
}

func TestWithheldRightsAreAwaitedQuietly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		cluster := &forbidding{until: time.Now().Add(time.Hour)}
		fenced, err := (*lease.Lease)(nil).Fence(&kube.Client{Client: cluster})
		if err != nil {
			t.Fatal(err)
		}
		c := &Controller{Config: Config{Client: fenced, Log: slog.New(slog.NewTextHandler(&log, nil))}}
		if !c.awaitKind(t.Context()) || time.Since(cluster.until) > time.Minute {
			t.Errorf("the right was noticed %s after it was given", time.Since(cluster.until))
		}
		if cluster.lists > 70 {
			t.Errorf("in an hour the cluster was asked %d times", cluster.lists)
		}
		if text := log.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, "level=INFO") {
			t.Errorf("want one line of information in the log, got:\n%s", text)
		}
	})
}
