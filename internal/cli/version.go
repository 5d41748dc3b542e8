package cli

import "runtime/debug"

// stampedVersion is set by the Makefile.
var stampedVersion string

// version is the stamped one, or else what the Go toolchain recorded.
func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
