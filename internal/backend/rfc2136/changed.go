package rfc2136

import "context"

// changed is Traits.Changed, by one SOA query. Each update of ours has moved the serial by at least
// one. So if the serial has moved by no more than that, nobody else has written, and a zone that we
// keep busy is not transferred for it.
func (b *Backend) changed(ctx context.Context) (bool, error) {
	serial, err := b.querySerial(ctx, b.servers[b.current])
	if err != nil {
		return false, err
	}
	// A lower serial is a restore on the primary, and only a lag on any other server.
	lagging := b.current != 0 && !b.serialFloor.admits(serial)
	return serial != b.serialFloor.serial && !lagging, nil
}
