package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
)

// valuesKey matches the text of a document that may be the values of ExternalDNS's chart.
var valuesKey = regexp.MustCompile(`\b(domainFilters|txtOwnerId|txtPrefix|provider|sources|extraArgs)["']? *:`)

// valuesFile is a document of values that has no object around it.
type valuesFile struct {
	manifest.Object
	values migrate.Values
	// used says that a release refers to it.
	used bool
}

func (o *migrateFlags) readFleet(cmd *cobra.Command) (*fleet, error) {
	input, err := manifest.Reader{Recursive: true, Stdin: cmd.InOrStdin(), Values: valuesKey}.Read(o.paths)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(input.Others, manifest.Other.Malformed); i >= 0 {
		return nil, input.Others[i].Err
	}
	var files []*valuesFile
	for _, obj := range input.Values {
		if values, err := migrate.ParseValues(obj.JSON); err == nil {
			files = append(files, &valuesFile{Object: obj, values: values})
		}
	}
	found := &fleet{files: input.Objects}
	for _, obj := range input.Objects {
		if err := found.addObject(obj, files); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if !file.used && file.values.AreExternalDNS() {
			in, err := migrate.FromValues(releaseName(file.File()), o.namespace, file.values, false)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Where, err)
			}
			found.installations = append(found.installations, in)
		}
	}
	return found, nil
}

func (f *fleet) addObject(obj manifest.Object, files []*valuesFile) error {
	if obj.Kind == "Deployment" {
		var d appsv1.Deployment
		// A fault in another program's Deployment is none of our business.
		if faults := obj.Fill(&d); len(faults) > 0 && (migrate.RunsIn(d.Spec.Template.Spec) || bytes.Contains(obj.JSON, []byte("--source"))) {
			return errors.New(obj.Describe(faults[0]))
		}
		f.addDeployment(&d)
		return nil
	}
	reader := migrate.ReleaseReader{Lookup: f.lookup, ValuesFile: func(wanted string) (migrate.Values, bool) {
		for _, file := range files {
			name := "/" + filepath.ToSlash(file.File())
			if wanted == "" && filepath.Dir(file.File()) == filepath.Dir(obj.File()) && !file.used ||
				wanted != "" && (strings.HasSuffix(name, "/"+wanted) || strings.HasSuffix("/"+wanted, name)) {
				file.used = true
				return file.values, true
			}
		}
		return nil, false
	}}
	in, isRelease, err := reader.Read(obj.Kind, obj.JSON)
	if err != nil {
		return fmt.Errorf("%s: %s: %w", obj.Where, obj.Kind, err)
	} else if isRelease {
		f.installations = append(f.installations, in)
	}
	return nil
}

// releaseName names a release after its values file, as in values-public.yaml or public/values.yaml.
func releaseName(file string) string {
	name := strings.Trim(strings.Replace(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "values", "", 1), "-_.")
	return cmp.Or(name, strings.Trim(filepath.Base(filepath.Dir(file)), "./"), "external-dns")
}
