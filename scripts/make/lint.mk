# `make lint` checks everything; `make lint FILES='a.c b.h'` checks only those C files.
FILES ?= $(shell find sim models tests scripts -name '*.[ch]')
TIDY_TARGETS := $(patsubst %,tidy-%,$(filter %.c,$(FILES)))

.PHONY: lint format $(TIDY_TARGETS)
lint: $(TIDY_TARGETS)
	clang-format --dry-run --Werror $(FILES)
	shellcheck -x $(wildcard .ci/run) $(shell find scripts tests -name '*.sh')

$(TIDY_TARGETS): tidy-%: all
	@clang-tidy --quiet $* -- $(LANGUAGE) $(INCLUDES) -Itests 2>/dev/null

format:
	clang-format -i $(FILES)
