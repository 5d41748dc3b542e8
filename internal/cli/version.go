package cli

import (
	"runtime/debug"
	"strings"
)

// baseVersion is the release that this source is, or leads to. The Makefile reads this line.
const baseVersion = "1.0.0"

// stampedVersion is set by make.
var stampedVersion string

func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return versionOf(info)
	}
	return baseVersion
}

// versionOf is the tag that the Go toolchain recorded, or else baseVersion with
// the commit. With -buildvcs=false or outside git, it records neither.
func versionOf(info *debug.BuildInfo) string {
	recorded, dirty := strings.CutSuffix(info.Main.Version, "+dirty")
	name, isKnown := strings.CutPrefix(recorded, "v")
	if !isKnown {
		return baseVersion
	}
	if untagged, ok := strings.CutPrefix(name, "0.0.0-"); ok {
		_, commit, _ := strings.Cut(untagged, "-")
		name = baseVersion + "+" + commit
	}
	if dirty {
		name += "-dirty"
	}
	return name
}
