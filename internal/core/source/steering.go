package source

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// maxProbePath bounds what a namespace can have sent to its targets.
const maxProbePath = 256

// readSteering returns nil for an object that has none of the annotations. One with a bad value is ignored.
func (b *builder) readSteering() *claim.Steering {
	s := claim.DefaultSteering
	priority, ranked := b.number(v1alpha1.AnnotationPriority, 0, math.MaxUint16)
	if weight, given := b.number(v1alpha1.AnnotationWeight, 0, math.MaxUint8); given {
		s.Weight, s.Weighted = uint8(weight), true
	}
	s.Priority = uint16(priority)
	b.readCheck(&s)
	if s == claim.DefaultSteering && !ranked {
		return nil
	}
	return new(s)
}

func (b *builder) ignore(key, format string, args ...any) {
	b.settingWarnings = append(b.settingWarnings, claim.Problemf(v1alpha1.CauseInvalidAnnotation,
		"%s: %s is ignored; %s", key, claim.Quote(b.annotations.value(key)), fmt.Sprintf(format, args...)))
}

func (b *builder) number(key string, least, most int) (_ int, given bool) {
	text := b.annotations.value(key)
	if text == "" {
		return 0, false
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		b.ignore(key, "give a whole number from %d to %d", least, most)
		return 0, false
	}
	return n, true
}

// readCheck sets no check if any part of it is bad, since a probe of the wrong port would fail a healthy target.
func (b *builder) readCheck(s *claim.Steering) {
	check := claim.Check(strings.ToLower(b.annotations.value(v1alpha1.AnnotationHealth)))
	port, path := 0, b.annotations.value(v1alpha1.AnnotationHealthPath)
	switch check {
	case "", claim.CheckEndpoints:
		s.Check = check
		for _, key := range []string{v1alpha1.AnnotationHealthPort, v1alpha1.AnnotationHealthPath} {
			if b.annotations.value(key) != "" {
				b.ignore(key, "it is for a probe, so set %s to tcp, http or https", v1alpha1.AnnotationHealth)
			}
		}
		return
	case claim.CheckHTTP:
		port = 80
	case claim.CheckHTTPS:
		port = 443
	case claim.CheckTCP:
	default:
		b.ignore(v1alpha1.AnnotationHealth, "write endpoints, tcp, http or https")
		return
	}
	if b.annotations.value(v1alpha1.AnnotationHealthPort) != "" {
		port, _ = b.number(v1alpha1.AnnotationHealthPort, 1, math.MaxUint16)
	}
	parsed, err := url.ParseRequestURI(cmp.Or(path, "/"))
	switch {
	case port == 0:
		b.ignore(v1alpha1.AnnotationHealth, "give its port in %s", v1alpha1.AnnotationHealthPort)
	case err != nil || !strings.HasPrefix(cmp.Or(path, "/"), "/") || len(path) > maxProbePath || strings.ContainsFunc(parsed.RequestURI(), notInRequestLine) || strings.Contains(path, " "):
		b.ignore(v1alpha1.AnnotationHealth, "give %s a path such as /healthz, of at most %d characters", v1alpha1.AnnotationHealthPath, maxProbePath)
	default:
		s.Check, s.Port, s.Path = check, uint16(port), parsed.RequestURI()
	}
}

// notInRequestLine finds what net/url leaves unescaped in a query, and a server may refuse.
func notInRequestLine(c rune) bool { return c > '~' || c == '#' }
