package cli

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

type logFlags struct {
	level, format string
}

func (l *logFlags) register(f *pflag.FlagSet) {
	f.StringVar(&l.level, "log-level", "info", "debug, info, warn or error")
	f.StringVar(&l.format, "log-format", "text", "text or json")
}

// install returns the logger, and makes the Kubernetes libraries use it too.
func (l *logFlags) install(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(l.level)) != nil {
		return nil, fmt.Errorf("--log-level is %q; give debug, info, warn or error", l.level)
	}
	var handler slog.Handler
	switch options := (&slog.HandlerOptions{Level: level}); l.format {
	case "text":
		handler = slog.NewTextHandler(w, options)
	case "json":
		handler = slog.NewJSONHandler(w, options)
	default:
		return nil, fmt.Errorf("--log-format is %q; give text or json", l.format)
	}
	log := slog.New(handler)
	klog.SetSlogLogger(log)
	ctrllog.SetLogger(logr.FromSlogHandler(handler))
	return log, nil
}
