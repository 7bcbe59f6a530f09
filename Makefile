# Short names for the usual jobs. Each installs what it lacks, and says so.

.PHONY: all demo wheel dev unit test test-all test-long test-pytorch test-wheel test-asan lint format clean

# Debian's Python has the packages that the tests need, whatever else is first on PATH.
PYTHON ?= /usr/bin/python3

all:
	@scripts/setup.sh build
	@test -f build/build.ninja || cmake --preset default
	@cmake --build --preset default --target paceline --parallel $$(nproc)

demo: all
	build/paceline demo

wheel:
	@scripts/setup.sh wheel
	scripts/wheel.sh

dev:
	@scripts/setup.sh build unit
	@test -f build/dev/build.ninja || cmake --preset dev >/dev/null
	@cmake --build --preset dev --parallel $$(nproc)

unit:
	@scripts/setup.sh build unit
	@grep -qs PACELINE_TESTS:BOOL=ON build/CMakeCache.txt || cmake --preset default -DPACELINE_TESTS=ON >/dev/null
	@cmake --build --preset default --parallel $$(nproc)
	build/unit_tests --gtest_brief=1
	$(PYTHON) -m pytest tests/golden

test: unit
	@scripts/setup.sh test
	$(PYTHON) -m pytest tests/e2e -m 'not slow and not services and not long and not pytorch and not wheel'

test-all: test
	@scripts/setup.sh services pages
	$(PYTHON) -m pytest tests/e2e -m 'slow or services'
	$(PYTHON) -m pytest tests/pages

test-long: all
	@scripts/setup.sh unit test
	$(PYTHON) -m pytest tests/e2e -m long

test-pytorch: all
	@scripts/setup.sh unit test
	$(PYTHON) -m pytest tests/e2e -m pytorch

test-wheel: all
	@scripts/setup.sh unit test
	$(PYTHON) -m pytest tests/e2e -m wheel

test-asan:
	@scripts/setup.sh build unit test sanitize
	@test -f build/asan/build.ninja || cmake --preset asan >/dev/null
	@cmake --build --preset asan --parallel $$(nproc)
	build/asan/unit_tests --gtest_brief=1
	$(PYTHON) scripts/fuzz.py

lint:
	@scripts/setup.sh build unit lint
	@cmake --preset dev >/dev/null
	scripts/lint.sh

format:
	@scripts/setup.sh lint
	scripts/lint.sh --fix

clean:
	rm -rf build
