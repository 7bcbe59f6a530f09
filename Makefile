# Short names for the usual jobs. Each installs what it lacks, and says so.

.PHONY: all demo test test-all lint format clean

# Debian's Python has the packages that the tests need, whatever else is first on PATH.
PYTHON ?= /usr/bin/python3

all:
	@scripts/setup.sh build
	@test -f build/build.ninja || cmake --preset default
	@cmake --build --preset default --target paceline --parallel $$(nproc)

demo: all
	build/paceline demo

test: all
	@scripts/setup.sh test
	@cmake --preset default -DPACELINE_TESTS=ON >/dev/null
	@cmake --build --preset default --parallel $$(nproc)
	build/unit_tests --gtest_brief=1
	$(PYTHON) -m pytest tests/e2e -m 'not services'

test-all: test
	@scripts/setup.sh services pages
	$(PYTHON) -m pytest tests/e2e -m services
	$(PYTHON) -m pytest tests/pages

lint:
	@scripts/setup.sh build test lint
	@cmake --preset default -DPACELINE_TESTS=ON >/dev/null
	scripts/lint.sh

format:
	@scripts/setup.sh lint
	scripts/lint.sh --fix

clean:
	rm -rf build
