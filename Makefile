# Every target installs the tools that it needs. docs/development.md explains them.

SHELL := bash
.DELETE_ON_ERROR:

export TOOLSHAPE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/toolshape
export BINDGEN_VERSION := $(shell sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
CACHED_TOOLS := rust node wasm-pack wasm-bindgen-$(BINDGEN_VERSION)
export PATH := $(subst /bin ,/bin:,$(CACHED_TOOLS:%=$(TOOLSHAPE_CACHE)/%/bin) )$(CURDIR)/node_modules/.bin:$(PATH)

CARGO_SETTINGS := Cargo.toml Cargo.lock $(wildcard .cargo/*.toml scripts/trim/*) scripts/optimised.sh \
	scripts/wasm-format.mjs
RUST_SOURCES := $(CARGO_SETTINGS) scripts/build-wasm.sh scripts/shrink-wasm.sh scripts/name-by-likeness.mjs \
	$(shell find core wasm \( -name tests -o -path wasm/proxy \) -prune -o -type f -print)
TS_SOURCES := package.json npm/tsconfig.json scripts/bundle.mjs scripts/write-loaders.mjs \
	$(shell find npm/src -type f)

NODE_MODULES := node_modules/.package-lock.json
INSTALL_TOOLS := npm/test/install/node_modules/.package-lock.json
CLIENTS := npm/test/clients/node_modules/.package-lock.json
OPENAPI_PEERS := npm/test/openapi/peers/node_modules/.package-lock.json
WASM := npm/wasm/toolshape_bg.wasm
# Exists only while the module beside it is the optimised one.
WASM_IS_OPTIMISED := npm/wasm/.optimised
DIST := npm/dist/cli/main.js
SITE := web-demo/dist/index.html
SITE_SOURCES := $(wildcard web-demo/*.*) $(shell find web-demo/src web-demo/public -type f)
SITE_TOOLS := web-demo/node_modules/.package-lock.json

COMPONENT_SOURCES := $(CARGO_SETTINGS) scripts/build-component.mjs \
	$(shell find core wit wasm/base wasm/proxy \( -name tests -o -name dist \) -prune -o -type f -print)
# One step builds the component and the two plug-ins beside it.
COMPONENT := wit/dist/toolshape.wasm
COMPONENT_IS_OPTIMISED := wit/dist/.optimised
HOST := --package toolshape-host --profile host
# Clippy as the compiler, because `cargo clippy` would go through all of wasmtime a second time.
WITH_CLIPPY := RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings

# The longest come first, since .ci/run starts them in this order.
TESTS := test-rust test-node test-playground test-clients test-openapi test-plug-ins test-host
INSTALL_TESTS := test-tarball test-git test-declarations test-crate

.PHONY: demo check test build bench quick package pack test-rust test-node lint docs format tools path clean

demo: quick
	@node examples/demo.mjs

# A quick verdict on a change. It builds no wasm, and leaves the long property tests to `make test`.
check: $(NODE_MODULES)
	cargo fmt --all --check
	biome ci --error-on-warnings
	cargo clippy --all-targets -- -D warnings
	cargo test --tests -- --skip official --skip promises
	@if [ -f $(WASM) ]; then tsc --project npm --noEmit; else echo "skipped tsc: run 'make quick' once"; fi

test: $(TESTS)

# For .ci/run: the checks that need the optimised builds, and what they would stop to install.
.PHONY: ci-suites browsers test-tools compile-tests
ci-suites:
	@echo $(filter-out test-crate,$(TESTS) judge test-decoders $(INSTALL_TESTS) lint-web demo)

browsers:
	scripts/browser.sh chromium
	scripts/browser.sh firefox

test-tools: $(INSTALL_TOOLS) $(CLIENTS) $(OPENAPI_PEERS)
	scripts/python-tools.sh
	scripts/github-openapi.sh
	evidence/setup.sh decoders
	@# Its first run installs its packages, which two suites would otherwise do at once.
	$(if $(wildcard $(JUDGE)),$(JUDGE) rules)

compile-tests: | tools
	cargo test --no-run

# Everything that ships.
build: package $(COMPONENT_IS_OPTIMISED)
	@$(MAKE) --silent $(SITE)

bench: package $(OPENAPI_PEERS) $(CLIENTS)
	@$(MAKE) --silent $(SITE)
	@export CHROMIUM=$$(scripts/browser.sh chromium) GITHUB_OPENAPI=$$(scripts/github-openapi.sh); \
		for benchmark in bench/*.bench.mjs; do node --expose-gc $$benchmark || exit; done
	@$(MAKE) --silent bench-component bench-plug-ins

# The npm package with an unoptimised module, unless the optimised one is current.
quick: $(DIST)

# The npm package as it is published.
package: $(WASM_IS_OPTIMISED)
	@$(MAKE) --silent $(DIST)

# The tarball that `npm install` takes. Its path is all that goes to standard output.
PACK_INTO := $(CURDIR)
pack:
	@$(MAKE) --no-print-directory package >&2
	@tarball=$$(npm pack --ignore-scripts --silent --pack-destination "$(PACK_INTO)") && \
		echo "$(PACK_INTO)/$$tarball"

test-rust: | tools
	cargo test

test-node: quick
	tsc --project npm/test/types
	node --test npm/test/*.test.mjs

# Real model clients and frameworks, against a mock of each vendor.
.PHONY: test-clients
test-clients: quick $(CLIENTS)
	tsc --project npm/test/clients
	node --test npm/test/clients/*.test.mjs

# Requests beside swagger-client's, and GitHub's description.
.PHONY: test-openapi
test-openapi: quick $(OPENAPI_PEERS)
	github=$$(scripts/github-openapi.sh) && GITHUB_OPENAPI=$$github node --test npm/test/openapi/*.test.mjs

# What ships, installed outside the checkout as users would: the tarball, a git URL, the crate.
.PHONY: test-install test-declarations test-tarball test-git test-crate
test-install: $(INSTALL_TESTS)

test-declarations: quick $(INSTALL_TOOLS)
	node --test npm/test/install/declarations.test.mjs

test-tarball: quick $(INSTALL_TOOLS)
	CHROMIUM=$$(scripts/browser.sh chromium) node --test npm/test/install/tarball.test.mjs

test-git: package
	node --test npm/test/install/git.test.mjs

test-crate: | tools
	node --test npm/test/install/crate.test.mjs

.PHONY: baseline
baseline: quick $(INSTALL_TOOLS)
	node npm/test/compatibility/record.mjs
	UPDATE_BASELINE=1 node --test npm/test/install/declarations.test.mjs

.PHONY: playground test-playground screenshot
playground: quick $(SITE_TOOLS)
	cd web-demo && node_modules/.bin/vite

test-playground: $(SITE)
	cd web-demo && CHROMIUM=$$(../scripts/browser.sh chromium) FIREFOX=$$(../scripts/browser.sh firefox) \
		node_modules/.bin/playwright test

screenshot: $(SITE)
	CHROMIUM=$$(scripts/browser.sh chromium) node web-demo/screenshot.js

# The outside checks, if they are beside the checkout. The other kinds of traffic need the judge's
# mock server, which does not start. Our own tests have their cases.
JUDGE := ../shared/judge/run
TRAFFIC := argument-text argument-keys nearly-valid-schema generated-schema pattern vendor-rule graphql protobuf
.PHONY: judge
judge: quick
ifeq ($(wildcard $(JUDGE)),)
	@echo "skipped the outside checks: $(JUDGE) is absent"
else
	$(JUDGE) corpus
	$(JUDGE) cases
	$(JUDGE) traffic $(TRAFFIC:%=--kind=%)
endif

# Real grammar engines and a real model. docs/performance.md has the method and the options.
.PHONY: decoders test-decoders eval
decoders: quick
	@evidence/setup.sh decoders
	@node evidence/decoders/run.mjs $(DECODERS)

test-decoders:
	@$(MAKE) --silent decoders DECODERS='--sample 150'

eval: quick
	@node evidence/model/run.mjs $(EVAL)

# Each fuzz target for some seconds. The core has no unsafe code, so no sanitizer is needed.
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 600
.PHONY: fuzz
fuzz: export PATH := $(TOOLSHAPE_CACHE)/cargo-fuzz/bin:$(PATH)
fuzz: | tools
	@command -v cargo-fuzz >/dev/null || \
		cargo install --debug --locked cargo-fuzz --root $(TOOLSHAPE_CACHE)/cargo-fuzz
	@for target in $(FUZZ_TARGETS); do mkdir -p fuzz/corpus/$$target; \
		cargo fuzz run --sanitizer none --debug-assertions $$target fuzz/corpus/$$target fuzz/seeds/$$target \
			-- -dict=fuzz/words.dict -max_total_time=$(FUZZ_SECONDS) -timeout=20 || exit; done

.PHONY: component gateway test-host test-corpus golden bench-component
# The component, unoptimised unless the optimised one is current.
component: $(COMPONENT)

# The example gateway, as target/host/examples/gateway.
gateway: component
	cargo build $(HOST) --example gateway

# In CI it runs what lint-host has built.
test-host: quick component
	$(if $(CI),$(WITH_CLIPPY)) cargo test $(HOST)
	node --test host-tests/node/*.test.mjs

.PHONY: plug-ins test-plug-ins bench-plug-ins
# The Envoy filter and the wasi:http component, optimised, in wit/dist.
plug-ins: $(COMPONENT_IS_OPTIMISED)

WITH_HOSTS := hosts=$$(scripts/python-tools.sh) && PATH=$$hosts:$$PATH

# In a real Envoy, `wasmtime serve` and Python.
test-plug-ins: quick component $(CLIENTS)
	$(WITH_HOSTS) node --test host-tests/gateways/*.test.mjs
	$(WITH_HOSTS) python host-tests/python/test_host.py

bench-plug-ins: plug-ins
	$(WITH_HOSTS) node host-tests/gateways/bench.mjs

# Makes the native crate's answers the expected ones. Read what changes.
golden: | tools
	UPDATE_GOLDEN=1 cargo test --test suite golden

# Every build must give the native crate's answers for a folder of real tools/list results.
CORPUS ?= ../shared/corpus/tools
test-corpus: export GOLDEN_DIR := $(CURDIR)/target/corpus-cases
test-corpus: quick component
	node host-tests/node/corpus.mjs $(CORPUS) $(GOLDEN_DIR)
	$(MAKE) golden
	cargo test $(HOST) --test component golden::the_plain
	node --test --test-reporter dot host-tests/node/golden.test.mjs

bench-component: export TOOLSHAPE_FLOOR := $(abspath $(or $(CARGO_TARGET_DIR),target))/floor.wasm
bench-component: $(COMPONENT_IS_OPTIMISED)
	node host-tests/benches/floor.mjs $(TOOLSHAPE_FLOOR)
	cargo bench $(HOST) --config host-tests/benches/timed.toml --bench call

.PHONY: lint-rust lint-host lint-web
lint: lint-rust lint-host lint-web

lint-rust: | tools
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --all-targets -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --no-default-features \
		--target-dir $(or $(CARGO_TARGET_DIR),target) -- -D warnings
	cargo clippy --package 'toolshape-wasm*' --package toolshape-component --package toolshape-http \
		--target wasm32-unknown-unknown -- -D warnings

lint-host: | tools
	$(WITH_CLIPPY) cargo build --package toolshape-plug --profile host
	$(WITH_CLIPPY) cargo build $(HOST) --all-targets

# The build runs the type checker.
lint-web: quick
	biome ci --error-on-warnings

docs: quick
	node scripts/docs.mjs

# Writes the table of docs/performance.md, from a folder of real tools/list results.
.PHONY: tokens
tokens: quick $(CLIENTS)
	node scripts/tokens.mjs $(CORPUS)

format: $(NODE_MODULES)
	cargo fmt --all
	biome check --write

tools:
	@scripts/setup.sh

# For a shell of your own: export PATH=$(make path)
path:
	@echo "$$PATH"

clean:
	rm -rf web-demo/node_modules web-demo/dist
	rm -rf target node_modules npm/test/*/node_modules npm/test/*/peers/node_modules npm/dist npm/wasm wit/dist

$(NODE_MODULES): package-lock.json | tools
	npm ci --include=dev --ignore-scripts --no-audit --no-fund

$(INSTALL_TOOLS): npm/test/install/package-lock.json | tools
	npm ci --prefix npm/test/install --ignore-scripts --no-audit --no-fund

$(OPENAPI_PEERS): npm/test/openapi/peers/package-lock.json | tools
	npm ci --prefix npm/test/openapi/peers --ignore-scripts --no-audit --no-fund

# The package is linked by hand, since npm would run its `prepare` script.
# A link to the whole checkout would be a cycle, in which tools that walk `npm` never end.
$(CLIENTS): LINKED := npm/test/clients/node_modules/toolshape
$(CLIENTS): npm/test/clients/package-lock.json | tools
	npm ci --prefix npm/test/clients --ignore-scripts --no-audit --no-fund
	mkdir -p $(LINKED)/npm
	ln -s $(CURDIR)/package.json $(LINKED)
	ln -s $(CURDIR)/npm/dist $(LINKED)/npm

$(WASM): $(RUST_SOURCES) | tools
	scripts/build-wasm.sh quick

$(WASM_IS_OPTIMISED): $(RUST_SOURCES) | $(NODE_MODULES)
	@scripts/build-wasm.sh release $(RUST_SOURCES)
	@touch $@

$(COMPONENT): $(COMPONENT_SOURCES) | $(NODE_MODULES)
	@rm -f $(COMPONENT_IS_OPTIMISED)
	node scripts/build-component.mjs quick

$(COMPONENT_IS_OPTIMISED): $(COMPONENT_SOURCES) | $(NODE_MODULES)
	node scripts/build-component.mjs release
	@touch $@

$(DIST): $(TS_SOURCES) $(WASM) $(NODE_MODULES)
	@rm -rf npm/dist
	tsc --project npm
	node scripts/write-loaders.mjs
	node scripts/bundle.mjs

$(SITE_TOOLS): web-demo/package-lock.json | tools
	npm ci --prefix web-demo --ignore-scripts --no-audit --no-fund

$(SITE): $(SITE_SOURCES) $(DIST) $(SITE_TOOLS)
	tsc --project web-demo
	cd web-demo && node_modules/.bin/vite build --logLevel warn
