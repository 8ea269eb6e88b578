package expression

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// maxRule bounds how deep the parser recurses.
const maxRule = 64 << 10

var hostMatchers = []string{"host", "hostheader", "hostsni"}

// traefikHosts returns the hosts that a rule of Traefik's matches by name. A negated host is not
// among them, nor are "*" and patterns. Traefik reads its rules as Go expressions, and so does this.
func traefikHosts(rule string) ([]string, error) {
	if len(rule) > maxRule {
		return nil, fmt.Errorf("a Traefik rule is longer than %d KiB", maxRule>>10)
	}
	if strings.TrimSpace(rule) == "" {
		return nil, nil
	}
	parsed, err := parser.ParseExpr(rule)
	var hosts []string
	if err == nil {
		hosts, err = appendHosts(nil, parsed, false)
	}
	if err != nil {
		return nil, fmt.Errorf("the Traefik rule %.100q cannot be read: %w", rule, err)
	}
	return hosts, nil
}

func appendHosts(hosts []string, node ast.Expr, negated bool) ([]string, error) {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return appendHosts(hosts, n.X, negated)
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return appendHosts(hosts, n.X, !negated)
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			hosts, err := appendHosts(hosts, n.X, negated)
			if err != nil {
				return nil, err
			}
			return appendHosts(hosts, n.Y, negated)
		}
	case *ast.CallExpr:
		if matcher, named := n.Fun.(*ast.Ident); named && !negated && slices.Contains(hostMatchers, strings.ToLower(matcher.Name)) {
			return appendArguments(hosts, n.Args)
		}
		return hosts, nil
	}
	return nil, errors.New("write matchers such as Host(`example.com`), with the operators !, && and || between them")
}

func appendArguments(hosts []string, arguments []ast.Expr) ([]string, error) {
	for _, argument := range arguments {
		literal, ok := argument.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			return nil, errors.New("put each host in back quotes")
		}
		// The parser has checked the literal.
		if host, _ := strconv.Unquote(literal.Value); host != "*" {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}
