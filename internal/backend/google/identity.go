package google

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/oauth2"
	googleauth "golang.org/x/oauth2/google"
	"golang.org/x/oauth2/jwt"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

const scope = "https://www.googleapis.com/auth/ndev.clouddns.readwrite"

// Key is that of a service account.
type Key struct{ config *jwt.Config }

// ParseKey reads a key file. Its error does not quote it.
func ParseKey(secret []byte) (*Key, error) {
	config, err := googleauth.JWTConfigFromJSON(secret, scope)
	if err != nil || config.Email == "" || len(config.PrivateKey) == 0 {
		return nil, errors.New("it is not the JSON key of a service account; give the whole file that gcloud wrote")
	}
	return &Key{config}, nil
}

// identity hands out access tokens.
type identity struct {
	// ctx carries the HTTP client, which is how the library takes one.
	ctx context.Context

	mu sync.Mutex
	// source is nil until the default credentials have been found.
	source oauth2.TokenSource
}

func newIdentity(key *Key, client *http.Client) *identity {
	id := &identity{ctx: context.WithValue(context.Background(), oauth2.HTTPClient, client)}
	if key != nil {
		id.source = key.config.TokenSource(id.ctx)
	}
	return id
}

// authorize returns when its context ends, which the library would not.
func (id *identity) authorize(ctx context.Context) (http.Header, error) {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = id.token()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return rest.Bearer(token.AccessToken), nil
	}
}

func (id *identity) token() (_ *oauth2.Token, err error) {
	id.mu.Lock()
	defer id.mu.Unlock()
	if id.source == nil {
		if id.source, err = googleauth.DefaultTokenSource(id.ctx, scope); err != nil {
			return nil, fmt.Errorf("%w: set credentialsSecretRef, or give Zonesmith a workload identity: %s", backend.ErrCredentials, rest.OneLine(err.Error()))
		}
	}
	token, err := id.source.Token()
	if err == nil {
		return token, nil
	}
	if e, ok := errors.AsType[*oauth2.RetrieveError](err); ok && e.Response.StatusCode/100 == 4 {
		return nil, fmt.Errorf("%w: %s", backend.ErrCredentials, rest.OneLine(err.Error()))
	}
	return nil, fmt.Errorf("get an access token from Google: %s", rest.OneLine(err.Error()))
}
