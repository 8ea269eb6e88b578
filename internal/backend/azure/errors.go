package azure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

var (
	// A conflict is a CNAME that is in the way, or another write to the same set. Other codes of the
	// status 409 are about the subscription, and a new listing would not help.
	stale  = rest.Rule{Statuses: []int{http.StatusPreconditionFailed}, Codes: []string{"Conflict"}, Means: backend.ErrStale}
	locked = rest.Rule{Codes: []string{"ScopeLocked", "RequestDisallowedByPolicy"}, Means: backend.ErrRefused}
)

// interpret turns the SDK's errors, which run to many lines, into package backend's.
func (b *Backend) interpret(ctx context.Context, err error, rules ...rest.Rule) error {
	if e, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok {
		return signInError(e)
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return rest.Unreachable(ctx, "Azure", e)
	}
	e, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	var reply struct {
		Message string
		Error   struct{ Message string }
	}
	decode(e.RawResponse, &reply)
	// A refusal reaches the claimant, who need not learn where the zone is.
	words := strings.ReplaceAll(reply.Message+reply.Error.Message, b.config.SubscriptionID, "***")
	return rest.Interpret(rest.NewError("Azure", e.RawResponse, strings.Fields(e.ErrorCode), words), rules...)
}

func signInError(e *azidentity.AuthenticationFailedError) error {
	if e.RawResponse == nil {
		return fmt.Errorf("sign in to Azure: %s", rest.OneLine(e.Error()))
	}
	var reply struct {
		Description string `json:"error_description"`
	}
	decode(e.RawResponse, &reply)
	return rest.Interpret(rest.NewError("Microsoft Entra ID", e.RawResponse, nil, reply.Description),
		rest.Rule{Statuses: []int{http.StatusBadRequest}, Means: backend.ErrCredentials})
}

// decode reads what it can of an error's body, which may be a proxy's page.
func decode[T any](response *http.Response, into *T) {
	if body, err := runtime.Payload(response); err == nil {
		_ = json.Unmarshal(body, into)
	}
}
