# Tools that the machine lacks are installed into .tools/ by scripts/tools.sh, at the versions in scripts/versions.

export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin
# .tools/rust exists only where rustup could not add the WebAssembly target. Native code never uses it.
WASM := env PATH="$(CURDIR)/.tools/rust/bin:$(PATH)"
PROGRAM := target/release/dataflow-console
PAGE_SOURCES := .cargo/config.toml index.html Trunk.toml Cargo.toml Cargo.lock scripts/versions $(shell find src style crates/core/src crates/core/Cargo.toml)
SUITE := cargo test --package dataflow-console-tests --features tools --test
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -1)
PREFIX ?= $(HOME)/.cargo

.PHONY: demo dev build test drill lint conformance test-airflow test-deploy test-firefox bench screenshots package install tools
.NOTPARALLEL:

demo: build
	$(PROGRAM) demo $(ARGS)

dev: tools
	cargo build --package dataflow-console
	@echo "The console will be at http://127.0.0.1:8793/?project=shop-analytics,shop-ml,shop-billing"
	target/debug/dataflow-console simulate & trap "kill $$!" EXIT; $(WASM) trunk serve --offline --dist target/dev-dist

tools:
	@scripts/tools.sh build

# A plain build does without Binaryen where it is not at hand. What is measured or shipped asks for it first.
.PHONY: binaryen
binaryen:
	@scripts/tools.sh binaryen

.tools/trunk-flags: tools ;

dist/index.html: $(PAGE_SOURCES) .tools/trunk-flags
	$(WASM) cargo fetch --quiet
	$(WASM) trunk build --offline $$(cat .tools/trunk-flags)
	gzip --best --keep --no-name dist/*.wasm dist/*.js dist/*.css

build: dist/index.html
	DATAFLOW_CONSOLE_DIST="$(CURDIR)/dist" cargo build --release --package dataflow-console

test: binaryen build
	@scripts/tools.sh browser
	cargo test --workspace
	$(SUITE) browser -- $(ONLY)

# SECONDS is how long to play new seeds for. SEED replays one, and prints all that happens on it.
drill:
	DRILL_SECONDS=$(SECONDS) DRILL_SEED=$(SEED) cargo test --package dataflow-console-core --test drill -- --ignored --nocapture

lint: tools
	@scripts/tools.sh lint
	cargo fmt --all --check
	env leptosfmt --check --quiet src
	cargo clippy --workspace --all-targets --features dataflow-console-tests/tools -- -D warnings
	$(WASM) cargo clippy --package dataflow-console-page --package dataflow-console-core --all-targets --all-features --target wasm32-unknown-unknown -- -D warnings

# RECORDED is a folder of replies recorded from the real service.
conformance: build
	@scripts/tools.sh browser clients beam
	$(SUITE) conformance
	$(if $(RECORDED),RECORDED="$(abspath $(RECORDED))" $(SUITE) recorded,@echo "Recorded replies were not checked. Pass RECORDED=folder to check some.")

test-airflow:
	@scripts/tools.sh airflow
	$(SUITE) airflow

test-deploy: build
	@scripts/tools.sh browser deploy
	$(SUITE) deploy

test-firefox: build
	@scripts/tools.sh firefox
	TEST_BROWSER=firefox $(SUITE) browser -- main_path::

bench: binaryen build
	@scripts/tools.sh browser peers
	cargo bench --package dataflow-console-tests --features tools --bench bench -- $(ONLY)

screenshots: build
	@scripts/tools.sh browser
	$(SUITE) screenshots

package: binaryen build
	rm -rf target/package && mkdir -p target/package/dataflow-console target/package/dataflow-console-site
	cp $(PROGRAM) LICENSE target/package/dataflow-console/
	cp -R dist deploy LICENSE target/package/dataflow-console-site/
	cd target/package && tar czf dataflow-console-$(VERSION)-$$(rustc --print host-tuple).tar.gz dataflow-console
	cd target/package && tar czf dataflow-console-site-$(VERSION).tar.gz dataflow-console-site
	@ls target/package/*.tar.gz

install: build
	install -d "$(PREFIX)/bin"
	install $(PROGRAM) "$(PREFIX)/bin/"
