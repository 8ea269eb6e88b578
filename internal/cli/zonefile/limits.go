package zonefile

import "fmt"

// The limits of one import, with all that it includes and generates.
const (
	// MaxRecords also counts the lines that turn out to be no records.
	MaxRecords = 200_000
	// maxRecordBytes bounds the names and values of all records together.
	maxRecordBytes = 32 << 20
	// maxTextBytes bounds all files together. One that is included twice counts twice.
	maxTextBytes = 64 << 20
	// maxEntryBytes is well above the largest record with each of its bytes escaped.
	maxEntryBytes = 512 << 10
	// maxDirectives allows an $ORIGIN and a $TTL before each record, as in BIND's own dumps.
	maxDirectives   = 2 * MaxRecords
	maxIncludes     = 1000
	maxIncludeDepth = 16
)

// usage is how much of the limits an import has used.
type usage struct {
	records, recordBytes, textBytes, directives, includes int64
	// generatedBytes has the limit of recordBytes. It also counts the records that are left out.
	generatedBytes int64
}

// check returns the limit that is exceeded, if one is.
func (u usage) check() error {
	switch {
	case u.records > MaxRecords:
		return fmt.Errorf("the zone has more than %d records; split it", MaxRecords)
	case max(u.recordBytes, u.generatedBytes) > maxRecordBytes:
		return fmt.Errorf("the zone's names and values come to more than %d MiB; split it", maxRecordBytes>>20)
	case u.textBytes > maxTextBytes:
		return fmt.Errorf("the included files come to more than %d MiB; import them one by one", maxTextBytes>>20)
	case u.directives > maxDirectives:
		return fmt.Errorf("the zone has more than %d directives; split it", maxDirectives)
	case u.includes > maxIncludes:
		return fmt.Errorf("the zone has more than %d $INCLUDEs; join the files", maxIncludes)
	}
	return nil
}
