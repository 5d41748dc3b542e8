GO ?= go
PREFIX ?= /usr/local
FUZZTIME ?= 5m

.PHONY: build test generate bench conformance fuzz clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/offsetdig ./cmd/offsetdig

# The race detector needs a C compiler. Without one, the same tests run without it.
RACE = $(shell test "$$($(GO) env CGO_ENABLED)" = 1 && command -v "$$($(GO) env CC)" >/dev/null && echo -race)

test:
	$(GO) test $(RACE) ./...

generate:
	$(GO) generate ./...

bench:
	$(GO) run ./internal/bench $(BENCHFLAGS)

conformance:
	$(GO) test -tags conformance -count=1 -timeout 30m -v ./internal/conformance

# go test fuzzes one target at a time.
fuzz:
	@set -e; for target in $$($(GO) test -list '^Fuzz' ./fuzz | grep '^Fuzz'); do \
		echo "$$target"; $(GO) test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) ./fuzz; \
	done

clean:
	rm -rf bin dist
