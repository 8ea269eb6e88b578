package source

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// readTransferTo returns the namespace that the object's names are to pass to, or "".
func (b *builder) readTransferTo() string {
	const key = v1alpha1.AnnotationTransferTo
	words := b.annotations.words(key)
	if len(words) == 0 {
		return ""
	}
	if len(words) == 1 && words[0] != b.Object.Namespace && len(validation.IsDNS1123Label(words[0])) == 0 {
		return words[0]
	}
	b.settingWarnings = append(b.settingWarnings, claim.Problemf(v1alpha1.CauseInvalidAnnotation,
		"%s: %s is ignored; write the name of one other namespace", key, claim.Quote(b.annotations.value(key))))
	return ""
}
