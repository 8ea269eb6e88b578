package migrate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const variablePrefix = "EXTERNAL_DNS_"

// Value is a flag's or a variable's. It is never printed unless it is known to be no secret.
type Value struct {
	Text string
	// From is set in place of Text if the value is kept elsewhere in the cluster.
	From *corev1.EnvVarSource
}

// Flags is how one ExternalDNS is set up.
type Flags struct {
	// values are by the flag's name, without dashes.
	values    map[string][]Value
	variables map[string]Value
	// unseen are the Secrets and ConfigMaps of envFrom, any of whose keys may be a flag.
	unseen []string
}

var (
	flagName  = regexp.MustCompile(`^[a-z][a-z0-9-]{0,63}$`)
	reference = regexp.MustCompile(`\$?\$\(([\w.-]+)\)`)
)

// Parse reads a container's arguments and variables. As in ExternalDNS, an argument
// overrides a variable. Errors quote no value.
func Parse(c corev1.Container) (*Flags, error) {
	f := &Flags{values: map[string][]Value{}, variables: map[string]Value{}}
	for _, v := range c.Env {
		if f.variables[v.Name] = f.expand(v.Value); v.ValueFrom != nil {
			f.variables[v.Name] = Value{From: v.ValueFrom}
		}
	}
	for _, from := range c.EnvFrom {
		if from.SecretRef != nil {
			f.unseen = append(f.unseen, "Secret "+from.SecretRef.Name)
		} else if from.ConfigMapRef != nil {
			f.unseen = append(f.unseen, "ConfigMap "+from.ConfigMapRef.Name)
		}
	}
	args := slices.Concat(c.Command, c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") && !strings.Contains(args[0], "=") {
		args = args[1:] // The program.
	}
	if err := f.parseArgs(args); err != nil {
		return nil, err
	}

	for variable, value := range f.variables {
		name, isFlag := strings.CutPrefix(variable, variablePrefix)
		if name = strings.ReplaceAll(strings.ToLower(name), "_", "-"); !isFlag || f.values[name] != nil || value == (Value{}) {
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSpace(value.Text), "\n") {
			f.values[name] = append(f.values[name], Value{strings.TrimSpace(line), value.From})
		}
	}
	return f, nil
}

func (f *Flags) parseArgs(args []string) error {
	for i := 0; i < len(args); i++ {
		name, text, inline := strings.Cut(args[i], "=")
		name, dashed := strings.CutPrefix(name, "--")
		switch positive, negated := strings.CutPrefix(name, "no-"); {
		case args[i] == "-c":
			return errors.New("ExternalDNS is started by a shell; give its flags after --")
		case !dashed || !flagName.MatchString(name):
			return fmt.Errorf("argument %d of ExternalDNS is not a flag; write each as --name=value", i+1)
		case inline:
		case negated:
			name, text = positive, "false"
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			i++
			text = args[i]
		default:
			text = "true"
		}
		f.values[name] = append(f.values[name], f.expand(text))
	}
	return nil
}

// expand replaces $(NAME) as the kubelet does.
func (f *Flags) expand(text string) (v Value) {
	v.Text = reference.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		variable, found := f.variables[match[2:len(match)-1]]
		switch {
		case !found:
			return match
		case variable.From != nil && match == text:
			v.From = variable.From
		case variable.From != nil:
			v.From = &corev1.EnvVarSource{} // A part of it is unknown, and so is the whole.
		}
		return variable.Text
	})
	if v.From != nil {
		v.Text = ""
	}
	return v
}

// off reports whether a flag's last value is empty or false, or it has none.
func (f *Flags) off(name string) bool {
	values := f.values[name]
	if values == nil {
		return true
	}
	last := values[len(values)-1]
	on, err := strconv.ParseBool(last.Text)
	return last == (Value{}) || err == nil && !on && last.Text != "0"
}

// Whole reports whether the flags could start an ExternalDNS with no others.
func (f *Flags) Whole() bool { return f.values["source"] != nil && f.values["provider"] != nil }
