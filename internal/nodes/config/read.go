package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const maxFileSize = 1 << 20

// Load reads and checks a file.
func Load(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, fmt.Errorf("cannot read --config: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return File{}, fmt.Errorf("cannot read --config: %w", err)
	}
	f, err := Parse(text)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Parse reads and checks YAML or JSON. An error gives the line, where there is one.
func Parse(text []byte) (File, error) {
	if len(text) > maxFileSize {
		return File{}, errors.New("the file is over 1 MiB, so it is no configuration")
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			f := Defaults()
			if root == nil {
				return File{}, f.check()
			}
			err := decode(root, &f)
			return f, err
		case err != nil:
			return File{}, fmt.Errorf("this is not valid YAML: %s%s", strings.TrimPrefix(err.Error(), "yaml: "), likelyCause(text))
		case isNull(document.Content[0]):
		case root != nil:
			return File{}, fmt.Errorf("line %d: a second document begins; list all clouds in the first", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// likelyCause names a character that pasting often leaves in a file, and that the parser's
// error does not mention.
func likelyCause(text []byte) string {
	for _, c := range []struct{ mark, remedy string }{
		{"\t", "a tab; indent with spaces"},
		{"\u00a0", "a no-break space; type a plain one"},
		{"```", "a Markdown fence; remove it"},
	} {
		if before, _, found := bytes.Cut(text, []byte(c.mark)); found {
			return fmt.Sprintf(" (line %d has %s)", bytes.Count(before, []byte("\n"))+1, c.remedy)
		}
	}
	return ""
}

// Write prints a configuration in a form that Parse reads.
func (f File) Write(w io.Writer) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(f), encoder.Close())
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// decode fills *into. It walks the structs and lists itself, so that every error,
// those of their check methods too, has a line and speaks of keys, not Go types.
func decode[T any](node *yaml.Node, into *T) error {
	return decodeValue(node, reflect.ValueOf(into).Elem())
}

func decodeValue(node *yaml.Node, v reflect.Value) error {
	if node.Alias != nil {
		node = node.Alias
	}
	switch into := v.Addr().Interface().(type) {
	case *Selector:
		return into.read(node)
	case *time.Duration:
		return decodeLeaf(node, v, "a duration with its unit, such as 90s or 5m")
	case *netip.Prefix:
		return decodeLeaf(node, v, "a CIDR such as 10.0.0.0/8")
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decodeValue(node, v.Elem())
	case reflect.Struct:
		return decodeStruct(node, v)
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return fmt.Errorf("line %d: expected a list; begin each item with a dash", node.Line)
		}
		v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			if err := decodeValue(item, v.Index(i)); err != nil {
				return err
			}
		}
		return nil
	case reflect.Bool:
		return decodeLeaf(node, v, "true or false")
	case reflect.Int:
		return decodeLeaf(node, v, "a whole number, without quotes")
	case reflect.Map:
		return decodeLeaf(node, v, "labels with their values")
	default:
		return decodeLeaf(node, v, "a single value")
	}
}

func decodeLeaf(node *yaml.Node, v reflect.Value, expected string) error {
	if node.Decode(v.Addr().Interface()) != nil {
		return fmt.Errorf("line %d: expected %s", node.Line, expected)
	}
	return nil
}

func decodeStruct(node *yaml.Node, v reflect.Value) error {
	var keys []string
	for field := range v.Type().Fields() {
		keys = append(keys, strings.TrimSuffix(field.Tag.Get("yaml"), ",omitempty"))
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected `key: value`, with the keys %s", node.Line, strings.Join(keys, ", "))
	}
	// The library resolves merge keys, and refuses a key that is repeated.
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n  "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if key := pair[0]; key.Value != "<<" && !slices.Contains(keys, key.Value) {
			return unknownKey(key.Line, key.Value, keys)
		}
	}
	for i, key := range keys {
		if value, present := values[key]; present && !isNull(&value) {
			if err := decodeValue(&value, v.Field(i)); err != nil {
				return err
			}
		}
		delete(values, key)
	}
	for merged, value := range values {
		return unknownKey(value.Line, merged, keys)
	}
	section, checked := v.Interface().(interface{ check() error })
	if !checked {
		return nil
	}
	err := section.check()
	if _, whole := section.(File); err == nil || whole {
		return err
	}
	return fmt.Errorf("line %d: %w", node.Line, err)
}

func unknownKey(line int, key string, keys []string) error {
	return fmt.Errorf("line %d: unknown key %+q; the keys here are %s", line, key, strings.Join(keys, ", "))
}
