package released

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

func testInterface(t *testing.T, release string, today build) {
	present := describeInterface(t, today)
	for _, line := range readLines(t, filepath.Join(release, "interface.txt")) {
		if _, found := slices.BinarySearch(present, line); !found {
			t.Errorf("this was released and is gone; put it back: %s", line)
		}
	}
}

// describeInterface returns a sorted line for each thing that users can depend on. An
// addition to the product adds lines, and changes none.
func describeInterface(t *testing.T, b build) []string {
	lines := slices.Concat(
		describeCommand(t, string(b.zonesmith)),
		describeCommand(t, b.nodes),
		describeCRDs(t, string(b.zonesmith)),
		describeAnnotations(t, b.checkout),
		describeReasons(t, b.checkout),
		describeMetrics(t, b.checkout),
		describeChart(t, b.checkout),
		describePackage(t, b.checkout, "api/v1alpha1"),
		describePackage(t, b.checkout, "expose"),
	)
	slices.Sort(lines)
	return slices.Compact(lines)
}

var (
	commandList = regexp.MustCompile(`(?m)^Available Commands:\n((?:  .*\n)+)`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`)
)

// describeCommand reads the help of a command and of all those below it.
func describeCommand(t *testing.T, binary string, words ...string) []string {
	help, err := exec.CommandContext(t.Context(), binary, slices.Concat(words, []string{"--help"})...).Output()
	check(t, err)
	command := strings.Join(slices.Concat([]string{filepath.Base(binary)}, words), " ")
	lines := []string{"command " + command}
	for _, match := range flagLine.FindAllStringSubmatch(string(help), -1) {
		shorthand, name := match[1], match[2]
		lines = append(lines, fmt.Sprintf("flag %s %s", command, name))
		if shorthand != "" {
			lines = append(lines, fmt.Sprintf("flag %s %s %s", command, name, shorthand))
		}
	}
	if list := commandList.FindStringSubmatch(string(help)); list != nil {
		for line := range strings.Lines(list[1]) {
			lines = append(lines, describeCommand(t, binary, slices.Concat(words, strings.Fields(line)[:1])...)...)
		}
	}
	return lines
}

// schema is the part of JSON Schema that says which fields and values there are.
type schema struct {
	Properties map[string]schema `json:"properties"`
	Items      *schema           `json:"items"`
	Enum       []any             `json:"enum"`
	// Only the chart's schema has these.
	Ref         string            `json:"$ref"`
	Definitions map[string]schema `json:"definitions"`
}

func (s schema) describe(path string, definitions map[string]schema) []string {
	if s.Ref != "" {
		return definitions[strings.TrimPrefix(s.Ref, "#/definitions/")].describe(path, definitions)
	}
	lines := []string{path}
	for _, value := range s.Enum {
		lines = append(lines, fmt.Sprintf("%s = %#v", path, value))
	}
	for name, property := range s.Properties {
		lines = append(lines, property.describe(path+"."+name, definitions)...)
	}
	if s.Items != nil {
		lines = append(lines, s.Items.describe(path+"[]", definitions)...)
	}
	return lines
}

func describeCRDs(t *testing.T, binary string) (lines []string) {
	manifests, err := exec.CommandContext(t.Context(), binary, "crds").Output()
	check(t, err)
	objects, err := sandbox.Decode(manifests)
	check(t, err)
	for _, object := range objects {
		var crd struct {
			Spec struct {
				Scope    string `json:"scope"`
				Versions []struct {
					Name   string `json:"name"`
					Served bool   `json:"served"`
					Schema struct {
						Root schema `json:"openAPIV3Schema"`
					} `json:"schema"`
				} `json:"versions"`
				Names struct {
					Kind string `json:"kind"`
				} `json:"names"`
			} `json:"spec"`
		}
		check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd))
		lines = append(lines, fmt.Sprintf("kind %s %s %s", crd.Spec.Names.Kind, object.GetName(), crd.Spec.Scope))
		for _, version := range crd.Spec.Versions {
			if version.Served {
				lines = append(lines, version.Schema.Root.describe("field "+version.Name+" "+crd.Spec.Names.Kind, nil)...)
			}
		}
	}
	return lines
}

func describeChart(t *testing.T, checkout string) []string {
	var values schema
	check(t, json.Unmarshal(readFile(t, filepath.Join(checkout, "charts/zonesmith/values.schema.json")), &values))
	return values.describe("chart values", values.Definitions)
}

var (
	tableRow   = regexp.MustCompile("(?m)^\\| `.*\\|$")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
	otherOwner = regexp.MustCompile(`[\w.]+/|ExternalDNS`)
)

// referenceRows returns the cells of the tables in a page that "make generate" writes from
// the product's own declarations.
func referenceRows(t *testing.T, checkout, page string) (rows [][]string) {
	for _, row := range tableRow.FindAllString(string(readFile(t, filepath.Join(checkout, "docs/reference", page))), -1) {
		cells := strings.Split(strings.Trim(row, "|"), "|")
		cells[0] = strings.Trim(cells[0], "` ")
		rows = append(rows, cells)
	}
	return rows
}

func describeAnnotations(t *testing.T, checkout string) (lines []string) {
	for _, row := range referenceRows(t, checkout, "annotations.md") {
		key, sort, alsoUnder := row[0], strings.TrimSpace(row[1]), row[2]
		if sort == "label" || sort == "annotation" { // The last table has other columns.
			lines = append(lines, sort+" "+key)
			continue
		}
		lines = append(lines, "annotation "+key)
		for _, prefix := range otherOwner.FindAllString(alsoUnder, -1) {
			lines = append(lines, fmt.Sprintf("annotation %s under %s", key, prefix))
		}
	}
	return lines
}

func describeReasons(t *testing.T, checkout string) (lines []string) {
	for _, row := range referenceRows(t, checkout, "reasons.md") {
		lines = append(lines, "reason "+row[0])
	}
	return lines
}

func describeMetrics(t *testing.T, checkout string) (lines []string) {
	for _, row := range referenceRows(t, checkout, "metrics.md") {
		name, metricType, labels := row[0], strings.TrimSpace(row[1]), row[2]
		lines = append(lines, fmt.Sprintf("metric %s %s", name, metricType))
		for _, label := range codeSpan.FindAllStringSubmatch(labels, -1) {
			lines = append(lines, fmt.Sprintf("metric %s label %s", name, label[1]))
		}
	}
	return lines
}

// describePackage lists a Go package's exported names, and the values of its constants.
func describePackage(t *testing.T, checkout, dir string) (lines []string) {
	paths, err := filepath.Glob(filepath.Join(checkout, dir, "*.go"))
	check(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
			check(t, err)
			files = append(files, file)
		}
	}
	// The imports are not loaded, which gives errors. They leave the package's own names intact.
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := config.Check(dir, positions, files, nil)

	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		line := fmt.Sprintf("go %s.%s", dir, name)
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			line += " = " + object.Val().ExactString()
		case *types.TypeName:
			for _, member := range members(object.Type()) {
				if member.Exported() {
					lines = append(lines, line+"."+member.Name())
				}
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// members returns a type's fields and methods.
func members(t types.Type) (all []types.Object) {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for method := range named.Methods() {
			all = append(all, method)
		}
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		for field := range underlying.Fields() {
			all = append(all, field)
		}
	case *types.Interface:
		for method := range underlying.Methods() {
			all = append(all, method)
		}
	}
	return all
}
