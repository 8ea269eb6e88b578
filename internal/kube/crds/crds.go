// Package crds holds the CustomResourceDefinitions generated from the API types.
package crds

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml
var files embed.FS

// YAML returns every CRD as one stream of YAML documents.
func YAML() []byte {
	// Embedded files cannot fail to read.
	entries, _ := fs.ReadDir(files, ".")
	var all []byte
	for _, entry := range entries {
		document, _ := files.ReadFile(entry.Name())
		all = append(all, document...)
	}
	return all
}
