# One setting for every build, so that they all share Go's build cache.
export CGO_ENABLED := 0

PACKAGES ?= ./...
MODULES := . sandbox tools tools/dist
GENERATED := api/*/zz_generated.*.go internal/kube/crds/*.yaml docs/reference/*.md \
	charts/zonesmith/crds/*.yaml charts/zonesmith/values.schema.json deploy/*.yaml test/e2e/testdata/chart/*.yaml

# Each step uses every core already.
.NOTPARALLEL:
.PHONY: help build dist push test-dist test-cluster demo bench bench-dns fuzz test race soak generate lint vet verify check sandbox

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

build: ## Build bin/zonesmith and bin/zonesmith-nodes
	go build -o bin/ ./cmd/...

DIST = go build -C tools/dist -o ../../bin/ . && bin/dist $(if $(PLATFORMS),-platforms='$(PLATFORMS)')
dist: ## Write archives and the image to dist/; PLATFORMS=linux/amd64 chooses
	@$(DIST)

push: ## Build the image, and push it to IMAGE=REGISTRY/REPOSITORY:TAG
	@test -n '$(IMAGE)' || { echo 'Say where to: make push IMAGE=registry.example.com/zonesmith:v1' >&2; exit 1; }
	@$(DIST) -push='$(IMAGE)'

demo: ## Show Zonesmith on a local control plane; ONCE=1 exits after the walk
	@echo 'Building the demo; the first time takes a few minutes.'
	@go build -o bin/ ./test/demo
	@exec bin/demo $(if $(filter-out 0,$(ONCE)),-once)

bench: ## Measure on the sandbox and BIND; PEER=/path/to/external-dns adds it, PARTS= chooses
	@go build -o bin/ ./test/bench
	@exec bin/bench -peer='$(PEER)' -chart='$(or $(CHART),bin/latency.svg)' $(if $(PARTS),-parts='$(PARTS)')

bench-dns: ## Measure the name server beside BIND, Knot and NSD; needs them, dnsperf and Linux
	@go build -o bin/ ./test/benchdns
	@exec bin/benchdns

# -count=1 because a cached result would not report what it skipped.
test: sandbox ## Run the tests, or those of PACKAGES; needs only Go
	@skipped=$$(mktemp) && trap 'rm -f "$$skipped"' EXIT; \
	ZONESMITH_SKIPPED=$$skipped go test -count=1 -timeout=30m $(PACKAGES); status=$$?; \
	if [ -s "$$skipped" ]; then echo "Skipped the tests that need: $$(sort -u "$$skipped" | paste -s -d ' ' -)"; fi; \
	exit $$status

# The parts in which goroutines meet, and scripts that keep them all busy. Every test
# would take longer than CI has: for that, make race RACED=./... RACED_SCRIPTS=.
RACED ?= ./internal/publisher ./internal/nameserver/... ./internal/controller/sourcewatch ./internal/controller/status ./internal/kube/informer
RACED_SCRIPTS ?= ^(scenario|race|replicas|restart|rfc2136-faults|gateway|nsx-grants)$$
race: sandbox ## Run the concurrent parts, and a zonesmith at work, with the race detector
	CGO_ENABLED=1 go test -race -count=1 $(RACED)
	CGO_ENABLED=1 go test -race -count=1 ./test/e2e -run 'TestScripts/$(RACED_SCRIPTS)'

soak: ## Simulate 100,000 histories of faults, where make test does 1,000
	go test -count=1 -timeout=0 ./test/simulation -run Histories -histories 100000

FUZZTIME ?= 1m
fuzz: ## Fuzz the name server's parser, replies, signatures and updates, each for FUZZTIME
	go test ./internal/nameserver/wire -run '^$$' -fuzz ParseCommon -fuzztime $(FUZZTIME)
	go test ./internal/nameserver -run '^$$' -fuzz Datagram -fuzztime $(FUZZTIME)
	go test ./internal/nameserver/authz -run '^$$' -fuzz Serve -fuzztime $(FUZZTIME)
	go test ./internal/nameserver/challenge -run '^$$' -fuzz Update -fuzztime $(FUZZTIME)

generate: bin/controller-gen ## Write the deep-copy code, the CRDs, the manifests and docs/reference; needs helm
	bin/controller-gen object paths=./api/...
	rm -f internal/kube/crds/*.yaml
	bin/controller-gen crd paths=./api/... output:crd:dir=internal/kube/crds
	go build -C tools -o ../bin/ ./chart && bin/chart
	go run ./hack/reference

lint: bin/golangci-lint ## Run golangci-lint on every module
	bin/golangci-lint run ./...
	cd sandbox && ../bin/golangci-lint run ./...
	cd tools && ../bin/golangci-lint run ./...
	cd tools/dist && ../../bin/golangci-lint run ./...

vet: ## Run go vet on every module
	for module in $(MODULES); do go vet -C $$module ./... || exit; done

verify: ## Fail if a generated file or a go.mod is out of date
	@before=$$(cksum $(GENERATED)); $(MAKE) -s generate || exit; \
	[ "$$before" = "$$(cksum $(GENERATED))" ] || { echo 'Generated files were out of date: commit the new ones.' >&2; exit 1; }
	@for module in $(MODULES); do \
		go mod tidy -C $$module -diff || { echo "Run: go mod tidy -C $$module" >&2; exit 1; }; \
	done

test-dist: ## Test the packaging
	go test -C tools/dist -count=1 .

GUEST ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/zonesmith/guest
test-cluster: ## Run the chart on a real kubelet, in a qemu guest; needs root on Debian for amd64
	@test/cluster/prepare $(GUEST)
	@rm -rf $(GUEST)/dist && $(DIST) -quick -platforms=linux/amd64 -out=$(GUEST)/dist
	@go test -c -o bin/cluster.test ./test/cluster
	cd test/cluster && PATH=$(GUEST)/programs/bin:$$PATH CI=true unshare --net ../../bin/cluster.test -test.v -test.timeout=30m -guest=$(GUEST)

check: test test-dist verify vet lint race ## Everything that CI checks

sandbox:
	@echo 'Checking that the sandbox is built.'
	@go run ./internal/testkit/sandbox/prebuild

bin/controller-gen: tools/go.mod
	go build -C tools -o ../$@ sigs.k8s.io/controller-tools/cmd/controller-gen
	@touch $@

bin/golangci-lint: tools/go.mod
	go build -C tools -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch $@
