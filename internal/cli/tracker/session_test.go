package tracker

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
)

// quiet is a kind whose watches all end with no event and no error.
type quiet struct {
	dynamic.ResourceInterface
	listErr error
}

func (quiet) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return watch.NewEmptyWatch(), nil
}

func (q quiet) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return &unstructured.UnstructuredList{}, q.listErr
}

func TestAnEmptyWatchGoesOnOnlyIfTheServerAnswers(t *testing.T) {
	for _, listErr := range []error{nil, io.EOF} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			new(session).watch(ctx, quiet{listErr: listErr}, plan.Listing{})
			if wentOn := ctx.Err() != nil; wentOn != (listErr == nil) {
				t.Errorf("a list gives the error %v, and the watch went on: %t", listErr, wentOn)
			}
		})
	}
}
