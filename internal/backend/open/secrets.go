package open

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
)

// ErrSecretMissing means that a Secret, or a key in it, is not there.
var ErrSecretMissing = errors.New("a Secret is missing")

// Secrets are those of one namespace.
type Secrets struct {
	Namespace string
	// Data has each Secret's data by its name.
	Data map[string]map[string][]byte
}

func (s Secrets) get(ref v1alpha1.SecretRef) (map[string][]byte, error) {
	data, found := s.Data[ref.Name]
	if !found {
		return nil, fmt.Errorf("%w: create %s in the namespace %s", ErrSecretMissing, ref.Name, s.Namespace)
	}
	return data, nil
}

// parseSecret reads one key of a Secret. The errors of parse must not quote it.
func parseSecret[T any](s Secrets, ref v1alpha1.SecretKeyRef, parse func([]byte) (T, error)) (none T, _ error) {
	data, err := s.get(ref.SecretRef)
	if err != nil {
		return none, err
	}
	key := cmp.Or(ref.Key, "secret")
	value, found := data[key]
	if !found {
		return none, fmt.Errorf("%w a key: add %q to %s/%s", ErrSecretMissing, key, s.Namespace, ref.Name)
	}
	parsed, err := parse(value)
	if err != nil {
		return none, fmt.Errorf("%w: key %q of the Secret %s/%s: %w", backend.ErrCredentials, key, s.Namespace, ref.Name, err)
	}
	return parsed, nil
}
