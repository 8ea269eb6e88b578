package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	kubejson "sigs.k8s.io/json"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/expression"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file reads a kind by the expressions of a DNSSource, or of a preset.

// anyObject is an object of such a kind, as the API server has sent it.
type anyObject struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	// Status is kept apart from the other fields, since `plan` gives a manifest that of the live object.
	Status json.RawMessage
	fields map[string]json.RawMessage
}

func (o *anyObject) UnmarshalJSON(data []byte) error {
	var head metav1.PartialObjectMetadata
	if err := errors.Join(kubejson.UnmarshalCaseSensitivePreserveInts(data, &head), json.Unmarshal(data, &o.fields)); err != nil {
		return err
	}
	o.TypeMeta, o.ObjectMeta, o.Status = head.TypeMeta, head.ObjectMeta, o.fields["status"]
	delete(o.fields, "metadata")
	delete(o.fields, "status")
	return nil
}

// DeepCopyObject shares the fields, which are never modified.
func (o *anyObject) DeepCopyObject() runtime.Object {
	return &anyObject{o.TypeMeta, *o.DeepCopy(), o.Status, o.fields}
}

func (o *anyObject) content() (content expression.Object, err error) {
	fields := map[string]json.RawMessage{"status": o.Status}
	maps.Copy(fields, o.fields)
	if fields["metadata"], err = json.Marshal(o.ObjectMeta); err != nil {
		return nil, err
	}
	content = expression.Object{}
	for name, data := range fields {
		var value any
		if len(data) > 0 {
			err = cmp.Or(err, kubejson.UnmarshalCaseSensitivePreserveInts(data, &value))
		}
		if value != nil {
			content[name] = value
		}
	}
	return content, err
}

// evaluatedObject is all that the inventory keeps of an anyObject: its metadata, and the results
// of the expressions.
type evaluatedObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	// The tags say where names and targets mostly come from, so that an Event can name the field manager that changed them.
	Names   []string `json:"spec"`
	Targets []string `json:"status"`
	// targetsFrom is zero unless the targets are another object's.
	targetsFrom record.Object
	selected    bool
	// namesFault and targetsFault say which expression has failed, and how.
	namesFault, targetsFault string
	// definition is that of the kind when the object was evaluated.
	definition string
}

func (o *evaluatedObject) DeepCopyObject() runtime.Object {
	copied := *o
	copied.ObjectMeta = *o.DeepCopy()
	return &copied
}

// expressions are those of one kind, compiled.
type expressions struct {
	when                    expression.Condition
	names, targets, service expression.Texts
	targetsFrom             record.Object
}

func compileExpressions(spec v1alpha1.DNSSourceSpec) (_ *expressions, err error) {
	e, from := &expressions{}, ptr.Deref(spec.TargetsFrom, v1alpha1.TargetsFrom{})
	if e.when, err = expression.CompileCondition(spec.When); err != nil {
		return nil, fmt.Errorf("spec.when: %w", err)
	}
	if e.names, err = expression.CompileTexts(spec.Names); err != nil {
		return nil, fmt.Errorf("spec.names: %w", err)
	}
	if e.targets, err = expression.CompileTexts(spec.Targets); err != nil {
		return nil, fmt.Errorf("spec.targets: %w", err)
	}
	if e.service, err = expression.CompileTexts(from.ServiceExpression); err != nil {
		return nil, fmt.Errorf("spec.targetsFrom.serviceExpression: %w", err)
	}
	if from.Service != nil {
		e.targetsFrom = record.Object{Kind: KindService, Namespace: from.Service.Namespace, Name: from.Service.Name}
	} else if from.Ingress != nil {
		e.targetsFrom = record.Object{Kind: KindIngress, Namespace: from.Ingress.Namespace, Name: from.Ingress.Name}
	}
	return e, nil
}

// evaluate needs no inventory, so a watch can do it without holding up any other.
func (k *Kind) evaluate(obj *anyObject) *evaluatedObject {
	e := k.expressions
	result := &evaluatedObject{ObjectMeta: obj.ObjectMeta, targetsFrom: e.targetsFrom, definition: k.Definition}
	result.OwnerReferences = nil
	describe := func(field string, err error) string {
		if err == nil {
			return ""
		}
		return fmt.Sprintf("the expression %q of the source %s fails: %v", field, k.Flag, err)
	}
	content, err := obj.content()
	if err == nil {
		result.selected, err = e.when.Holds(content)
	}
	if result.namesFault = describe("when", err); !result.selected {
		return result
	}
	result.Names, err = e.names.Of(content)
	result.namesFault = describe("names", err)
	result.Targets, err = e.targets.Of(content)
	services, serviceErr := e.service.Of(content)
	result.targetsFault = cmp.Or(describe("targets", err), describe("serviceExpression", serviceErr))
	if len(services) > 0 {
		result.targetsFrom = parseReference(KindService, services[0], obj.Namespace)
	}
	return result
}

func evaluatedClaim(b *builder, obj Object) {
	o := obj.(*evaluatedObject)
	if o.namesFault != "" {
		b.keepRecords(v1alpha1.CauseExpressionFailed, "%s; mend the object, or ask an admin", o.namesFault)
		return
	}
	if !o.selected {
		return
	}
	names := b.withTemplated(o, append(b.annotated(v1alpha1.AnnotationHostname), rawNames(claim.Implied, o.Names...)...))
	if len(names) == 0 || !b.countTargets(len(o.Targets)) {
		return
	}
	var to targets
	switch override := b.annotations.override(); {
	case len(override) > 0:
		to = parseTargets(override)
	case o.targetsFault != "":
		to.problem = claim.Problemf(v1alpha1.CauseExpressionFailed, "keeps the records that it has, because %s", o.targetsFault)
	case o.targetsFrom.Kind != "":
		to = parseTargets(b.addressesOf(o.targetsFrom))
		to.noTargetReason = fmt.Sprintf("%.400s has none, or does not exist", o.targetsFrom)
	default:
		to = parseTargets(o.Targets)
		to.noTargetReason = b.kind.noTargetReason
	}
	b.requestAll(names, to)
}

// expressionKind completes a kind that is read by expressions.
func expressionKind(k Kind) Kind {
	k = row[anyObject, listOf[anyObject]](nil, nil, k)
	k.claim, k.Custom, k.MayLackCRD, k.optIn, k.borrowsTargets = evaluatedClaim, true, true, true, true
	return k
}

// qualified spells a kind as [record.Kind] says.
func qualified(group, kind string) record.Kind {
	return record.Kind(schema.GroupKind{Group: group, Kind: kind}.String())
}
