package powerdns

import (
	"context"
	"net/http"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

// serialTrustedFor is how long after a read an unchanged serial counts as an unchanged zone. Edits
// by pdnsutil or in the database need not move the serial.
const serialTrustedFor = time.Minute

// changed is Traits.Changed. It gets the zone without its records, and compares the serial.
func (b *Backend) changed(ctx context.Context) (bool, error) {
	if time.Since(b.readAt) >= serialTrustedFor {
		return true, nil
	}
	z, err := rest.Fetch[apiZone](ctx, b.api, http.MethodGet, b.path+"?rrsets=false", nil)
	if err != nil {
		return false, rest.Interpret(err, rest.NotFound)
	}
	// Without SOA-EDIT-API not even an edit through the API moves the serial.
	return z.Serial != b.readSerial || z.SOAEditAPI == "", nil
}
