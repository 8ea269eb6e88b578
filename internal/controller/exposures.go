package controller

import (
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/exposure"
	"github.com/zonesmith/zonesmith/internal/ledger"
	"github.com/zonesmith/zonesmith/internal/record"
)

func newExposures(l *leader) *exposure.Controller {
	return exposure.New(exposure.Config{
		REST:        l.cluster.config,
		Client:      l.cluster.client,
		AllServices: l.cluster.cache,
		Report: func(object record.Object) (report claim.Report) {
			l.clerk.View(func(book *ledger.Ledger) { report = book.Report(object) })
			return report
		},
		DryRun: l.DryRun,
		Log:    l.log,
	})
}
