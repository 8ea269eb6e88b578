package process

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// LogFlags choose how much is logged, and in what form.
type LogFlags struct {
	level, format string
}

// Register adds --log-level and --log-format.
func (l *LogFlags) Register(f *pflag.FlagSet) {
	f.StringVar(&l.level, "log-level", "info", "debug, info, warn or error")
	f.StringVar(&l.format, "log-format", "text", "text or json")
}

// Install returns the logger, and makes the Kubernetes libraries use it too.
func (l *LogFlags) Install(w io.Writer) (*slog.Logger, error) {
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
