package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// group is one const declaration.
type group struct {
	// comment is empty for a constant that stands alone.
	comment   string
	constants []constant
}

type constant struct{ name, value, comment string }

// listed matches the names of the constants that the reference has.
var listed = regexp.MustCompile(`^(Annotation|Label|Reason|Cause)[A-Z]`)

// readConstants returns the listed constants of a package, in the order of its files.
func readConstants(dir string) ([]group, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s has no Go files; run `make generate` in the repository's root", dir)
	}
	var groups []group
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.CONST {
				g, err := readGroup(decl)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", path, err)
				}
				groups = append(groups, g)
			}
		}
	}
	return groups, nil
}

func readGroup(decl *ast.GenDecl) (g group, _ error) {
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		c := constant{name: spec.Names[0].Name, comment: decl.Doc.Text()}
		if !listed.MatchString(c.name) {
			continue
		}
		if decl.Lparen.IsValid() {
			g.comment, c.comment = decl.Doc.Text(), spec.Doc.Text()
		}
		if len(spec.Values) == 1 {
			c.value = evaluate(spec.Values[0])
		}
		if c.value == "" || c.comment == "" {
			return g, fmt.Errorf(`%s needs a comment, and a value of the form "text" or Prefix + "text"`, c.name)
		}
		g.constants = append(g.constants, c)
	}
	return g, nil
}

// evaluate returns "" for an expression that it does not know.
func evaluate(expr ast.Expr) string {
	var prefix string
	if sum, ok := expr.(*ast.BinaryExpr); ok && fmt.Sprint(sum.X) == "Prefix" {
		prefix, expr = v1alpha1.Prefix, sum.Y
	}
	if literal, ok := expr.(*ast.BasicLit); ok {
		if text, err := strconv.Unquote(literal.Value); err == nil {
			return prefix + text
		}
	}
	return ""
}

// only returns the constants whose names begin with one of the words.
func (g group) only(words ...string) []constant {
	return slices.DeleteFunc(slices.Clone(g.constants), func(c constant) bool {
		return !slices.Contains(words, listed.FindStringSubmatch(c.name)[1])
	})
}

// section opens a group's part of a page. The comment's first sentence is its heading.
func (p *page) section(g group) {
	comment := prose(g.comment)
	title, rest, _ := strings.Cut(strings.TrimSuffix(comment, ".")+". ", ". ")
	p.paragraph("## " + title)
	if rest = strings.TrimSpace(rest); rest != "" {
		p.paragraph(rest)
	}
}
