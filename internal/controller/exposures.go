package controller

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/exposure"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func newExposures(l *leader) *exposure.Controller {
	return exposure.New(exposure.Config{
		REST:        l.cluster.config,
		Client:      l.cluster.client,
		AllServices: l.cluster.cache,
		Report: func(object record.Object) (report claim.Report) {
			l.engine.View(func(book ledger.Reader) { report = book.Report(object) })
			return report
		},
		Tell:   l.reporter.tellExposure,
		DryRun: l.DryRun,
		Log:    l.log,
	})
}

func (r *reporter) tellExposure(ctx context.Context, exposure *v1alpha1.ServiceExposure, ready claim.Summary, names claim.Report) {
	e := event{v1alpha1.Cause(ready.Reason), cmp.Or(ready.Message, "Every Service is as asked")}.bounded()
	if ready.Cause != "" {
		e = eventsOf(names)[0]
	}
	r.emit(ctx, metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ServiceExposure"}, exposure, e)
}
