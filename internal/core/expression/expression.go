// Package expression compiles and runs the CEL expressions of a DNSSource. Each has one object in
// the variable "object", and a limit on its cost.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
)

// MaxCost is in CEL's units, of which a step over one item of a list takes about ten.
const MaxCost = 200_000

// environment is made on first use, so that a cluster with no expressions does not pay for it.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("object", cel.DynType), cel.OptionalTypes(),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.Regex(), ext.Bindings(),
		cel.Function("traefikHosts", cel.Overload(traefikOverload, []*cel.Type{cel.StringType}, cel.ListType(cel.StringType), cel.UnaryBinding(callTraefikHosts))),
	)
})

const traefikOverload = "traefikHosts_string"

func callTraefikHosts(rule ref.Val) ref.Val {
	hosts, err := traefikHosts(string(rule.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	return types.NewStringList(types.DefaultTypeAdapter, hosts)
}

func traefikCost(args []ref.Val, _ ref.Val) *uint64 {
	rule, _ := args[0].(types.String)
	return new(1 + uint64(len(rule))/10)
}

// Object is an object as JSON has it.
type Object map[string]any

// Condition is an expression that gives true or false. The zero value gives true.
type Condition struct{ program cel.Program }

// Texts is an expression that gives a text, or lists of them. The zero value gives none.
type Texts struct{ program cel.Program }

// CompileCondition returns the zero value for an empty text.
func CompileCondition(text string) (Condition, error) {
	program, err := compile(text, "true or false", types.BoolKind)
	return Condition{program}, err
}

// CompileTexts returns the zero value for an empty text.
func CompileTexts(text string) (Texts, error) {
	program, err := compile(text, "a text or a list of texts", types.StringKind, types.ListKind, types.OpaqueKind, types.NullTypeKind)
	return Texts{program}, err
}

func compile(text, wanted string, kinds ...types.Kind) (cel.Program, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%d:%d: %.300s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); result.Kind() != types.DynKind && !slices.Contains(kinds, result.Kind()) {
		return nil, fmt.Errorf("it gives %s, and must give %s", result, wanted)
	}
	return env.Program(ast, cel.CostLimit(MaxCost), cel.CostTrackerOptions(interpreter.OverloadCostTracker(traefikOverload, traefikCost)))
}

func run(program cel.Program, object Object) (ref.Val, error) {
	result, _, err := program.Eval(map[string]any{"object": map[string]any(object)})
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && cancelled.Cause == interpreter.CostLimitExceeded {
		return nil, fmt.Errorf("it passes the cost limit of %d", MaxCost)
	} else if err != nil {
		return nil, fmt.Errorf("%.300s", err.Error())
	}
	return result, nil
}

// Holds runs the expression.
func (c Condition) Holds(object Object) (bool, error) {
	if c.program == nil {
		return true, nil
	}
	result, err := run(c.program, object)
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gives %s, and must give true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// Of runs the expression. It flattens lists within lists, and leaves out empty texts and absent values.
func (t Texts) Of(object Object) ([]string, error) {
	if t.program == nil {
		return nil, nil
	}
	result, err := run(t.program, object)
	if err != nil {
		return nil, err
	}
	// A list can hold one long list many times, at little cost to the expression.
	values := 0
	var texts []string
	var add func(ref.Val) error
	add = func(value ref.Val) error {
		if values++; values > MaxCost {
			return fmt.Errorf("it gives more than %d values", MaxCost)
		}
		switch v := value.(type) {
		case types.Null:
		case types.String:
			if text := strings.TrimSpace(string(v)); text != "" {
				texts = append(texts, text)
			}
		case *types.Optional:
			if v.HasValue() {
				return add(v.GetValue())
			}
		case traits.Lister:
			for items := v.Iterator(); items.HasNext() == types.True; {
				if err := add(items.Next()); err != nil {
					return err
				}
			}
		default:
			return fmt.Errorf("it gives %s, and must give a text or a list of texts", value.Type().TypeName())
		}
		return nil
	}
	if err := add(result); err != nil {
		return nil, err
	}
	return texts, nil
}
