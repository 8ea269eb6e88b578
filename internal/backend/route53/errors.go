package route53

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

// stale matches the words in which Route 53 says that the zone is not as we think.
// They share an error code with every other fault of a batch.
var stale = regexp.MustCompile(`but it already exists|but it was not found|do not match the current values|` +
	`conflicting RRSet|conflicts with other records|cannot be created (because|as) .* exists`)

// callError says what an error of a call that needs a permission means.
func (b *Backend) callError(ctx context.Context, err error, permission string) error {
	answer, answered := errors.AsType[smithy.APIError](err)
	if !answered {
		if failure, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
			return rest.Unreachable(ctx, "Route 53", failure.Err)
		}
		return err
	}
	switch code := answer.ErrorCode(); code {
	case "Throttling", "ThrottlingException", "PriorRequestNotComplete":
		return &backend.ThrottledError{}
	case "NoSuchHostedZone":
		return fmt.Errorf("%w: the account has no hosted zone %s; check hostedZoneID, and roleARN if it is another account's", backend.ErrNoZone, b.config.HostedZoneID)
	case "AccessDenied", "AccessDeniedException":
		return fmt.Errorf("%w: %s; allow %s on the hosted zone", backend.ErrCredentials, words(answer), permission)
	case "InvalidClientTokenId", "UnrecognizedClientException", "SignatureDoesNotMatch", "IncompleteSignature",
		"InvalidSignatureException", "MissingAuthenticationToken", "ExpiredToken", "RequestExpired":
		// The message may quote the signed request, and with it the session token.
		return fmt.Errorf("%w: AWS answered %s; check the access key, the region and the clock", backend.ErrCredentials, code)
	default:
		return fmt.Errorf("AWS answered %s: %s", code, words(answer))
	}
}

func (b *Backend) writeError(ctx context.Context, err error) error {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		switch answer.ErrorCode() {
		case "InvalidChangeBatch", "InvalidInput", "NoSuchHealthCheck":
			if stale.MatchString(message(answer)) {
				return fmt.Errorf("%w: %s", backend.ErrStale, words(answer))
			}
			return fmt.Errorf("%w: %s", backend.ErrRefused, words(answer))
		}
	}
	return b.callError(ctx, err, "route53:ChangeResourceRecordSets")
}

// identityError says why there are no credentials to call with.
func (b *Backend) identityError(ctx context.Context, err error) error {
	call, called := errors.AsType[*smithy.OperationError](err)
	answer, answered := errors.AsType[smithy.APIError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case answered && answer.ErrorCode() == "AccessDenied":
		return fmt.Errorf("%w: %s; check the role's trust policy", backend.ErrCredentials, words(answer))
	case answered && called && call.ServiceID == "STS":
		return fmt.Errorf("assume the role: %w", b.callError(ctx, answer, "sts:AssumeRole"))
	}
	return fmt.Errorf("%w: none could be had; give credentialsSecretRef, or a role to Zonesmith's service account: %s",
		backend.ErrCredentials, rest.OneLine(err.Error()))
}

func message(answer smithy.APIError) string {
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](answer); ok && len(batch.Messages) > 0 {
		return strings.Join(batch.Messages, "; ")
	}
	return answer.ErrorMessage()
}

func words(answer smithy.APIError) string { return rest.OneLine(message(answer)) }
