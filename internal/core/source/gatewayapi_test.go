package source

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// jsonFields returns the fields of a struct by their JSON names, with those of inlined structs.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range of.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous {
			maps.Copy(fields, jsonFields(field.Type))
		}
	}
	return fields
}

// `plan` would take a field that is missing here for a misspelt one.
func TestOurTypesDeclareEveryFieldOfTheGatewayAPIs(t *testing.T) {
	var compare func(path string, theirs, ours reflect.Type)
	compare = func(path string, theirs, ours reflect.Type) {
		for _, typ := range []*reflect.Type{&theirs, &ours} {
			for (*typ).Kind() == reflect.Pointer || (*typ).Kind() == reflect.Slice {
				*typ = (*typ).Elem()
			}
		}
		if theirs == ours || ours == reflect.TypeFor[ignored]() || ours == reflect.TypeFor[routeRule]() || theirs.Kind() != reflect.Struct {
			return
		}
		declared := jsonFields(ours)
		for name, field := range jsonFields(theirs) {
			if declared[name] == nil {
				t.Errorf("%s.%s is not declared", path, name)
				continue
			}
			compare(path+"."+name, field, declared[name])
		}
	}
	for _, theirs := range []any{
		gatewayv1.Gateway{}, gatewayv1.ListenerSet{},
		gatewayv1.HTTPRoute{}, gatewayv1.GRPCRoute{}, gatewayv1.TLSRoute{}, gatewayv1.TCPRoute{}, gatewayv1.UDPRoute{},
	} {
		kind := reflect.TypeOf(theirs)
		compare(kind.Name(), kind, reflect.TypeOf(kindsByName[record.Kind(kind.Name())].New()))
	}
}
