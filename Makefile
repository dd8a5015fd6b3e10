# A thin layer over CMake. Targets that need Debian packages install the missing ones first.
#
#   make           build build/takt
#   make demo      build, then compare two builds of an example
#   make test      run every test
#   make test-backends  test `takt suite` over a real sshd and Slurm, as root
#   make install   install under PREFIX (/usr/local), within DESTDIR; `make uninstall` undoes it
#   make package   build a .deb in build/
#   make fuzz      run every fuzz target, or only TARGETS="...", for SECONDS
#   make sanitize  run all but the long tests under ASan and UBSan
#   make lint      check the sources, or only FILES="..."
#   make format    format the sources, or only FILES="..."
#   make docs      write the generated pages of docs/reference
#   make bench     measure speed and memory
#   make packages  only install what the build needs

BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
# Debian's own Python, as that is the one that sees Debian's pytest.
PYTHON ?= /usr/bin/python3
PYTEST_FLAGS ?=
PREFIX ?= /usr/local
# A shell leaves `~` alone in quotes, and sh leaves it after `=`.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
SECONDS = 5
# The architectures that the tests need a QEMU for.
TEST_ARCHS ?= $(shell sed -E 's/ARCH\(arch_(.*)\)/\1/' $(BUILD)/isa/arch_list.h)

MAKEFLAGS += --no-print-directory
.PHONY: all configure packages built qemu tracer demo test sanitize fuzz lint format docs bench
.PHONY: install uninstall package clean

all: configure
	@cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null || \
	    { echo "On Debian, \`make packages\` installs what the build needs." >&2; exit 1; }

packages:
	@scripts/install-packages build

built: packages
	@$(MAKE) all

# `takt setup` does nothing where the packaged QEMU has plugins.
qemu: built
	@scripts/install-packages emulator
	@/usr/bin/qemu-x86_64 -h 2>&1 | grep -e -plugin >/dev/null || scripts/install-packages qemu
	@$(BUILD)/takt setup

# A QEMU, only where this machine's own programs cannot be traced without one.
tracer: built
	@$(BUILD)/takt run --engine count -o /dev/null -- true 2>/dev/null || $(MAKE) qemu

demo: tracer
	@examples/demo $(BUILD)

# Each test has an empty cache, so the QEMUs of `takt setup` reach it through PATH.
test: export PATH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/takt/qemu:$(PATH)
test:
	@scripts/install-packages build test
	@$(MAKE) qemu
	@$(MAKE) test_qemus
	@cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	TAKT=$(BUILD)/takt $(PYTHON) -m pytest --quiet --numprocesses $(JOBS) $(PYTEST_FLAGS)

# A rule of its own, as the build must first have listed the architectures.
.PHONY: test_qemus
test_qemus:
	@$(BUILD)/takt setup $(TEST_ARCHS) || echo "Going on with the QEMUs that there are." >&2

.PHONY: test-backends
test-backends: export PATH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/takt/qemu:$(PATH)
test-backends: qemu
	@scripts/install-packages test backends
	TAKT=$(BUILD)/takt PYTHON=$(PYTHON) scripts/test-backends $(PYTEST_FLAGS)

# A sanitizer's default exit status, 1, would pass for one of takt's own errors.
sanitize:
	@ASAN_OPTIONS=exitcode=99:quarantine_size_mb=32 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	    G_SLICE=always-malloc \
	    $(MAKE) test BUILD=$(BUILD)/sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) -DTAKT_SANITIZE=ON" \
	    PYTEST_FLAGS="-m 'not long' $(PYTEST_FLAGS)"

fuzz: built
	@scripts/install-packages fuzz
	@cmake --build $(BUILD) --parallel $(JOBS) --target fuzz_targets
	@scripts/fuzz $(BUILD) $(SECONDS) $(TARGETS)

lint:
	@scripts/install-packages build test lint
	@$(MAKE) configure
	@scripts/lint check $(BUILD) $(FILES)

format:
	@scripts/install-packages lint
	@scripts/lint format $(BUILD) $(FILES)

docs: all
	cp $(BUILD)/manuals/commands.md docs/reference/commands.md
	scripts/document-parameters $(BUILD)/takt >$(BUILD)/parameters.md
	mv $(BUILD)/parameters.md docs/reference/parameters.md

bench:
	@scripts/install-packages build bench
	@$(MAKE) qemu
	@$(BUILD)/takt setup aarch64
	bench/speed --takt $(BUILD)/takt
	bench/memory --takt $(BUILD)/takt
	bench/tracers --takt $(BUILD)/takt
	bench/values --takt $(BUILD)/takt
	bench/steadiness --takt $(BUILD)/takt
	bench/changes --takt $(BUILD)/takt --cache $(BUILD)/changes
	bench/blocks --takt $(BUILD)/takt --mca
	bench/x86-forms --takt $(BUILD)/takt
	bench/arm-programs --takt $(BUILD)/takt --cache $(BUILD)/arm64

install: built
	@DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$$(realpath -ms "$(PREFIX)")" >/dev/null
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/takt"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/takt lib/takt share/doc/takt share/man/man1/takt.1.gz \
	    share/man/man1/takt-*.1.gz share/bash-completion/completions/takt share/zsh/site-functions/_takt \
	    lib/libtakt.so lib/libtakt.so.* lib/pkgconfig/takt.pc lib/cmake/takt include/takt

package: built
	@scripts/install-packages deb
	@packaging/build-deb $(BUILD)

clean:
	rm -rf $(BUILD)
