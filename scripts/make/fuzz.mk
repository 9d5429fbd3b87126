# `make fuzz` runs each reader under libFuzzer and the sanitizers for FUZZ_SECONDS; it needs clang.
# Findings land in build/fuzz, and `build/fuzz/fuzz-NAME FILE` shows one again. A valid scenario may
# ask for hours of work, so slow and large inputs are kept there too, but do not stop the search.
FUZZERS := scenario trace result
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/tenantsim
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZERS)' \
		$(FUZZ_BUILD)/fuzz-$*
	tests/fuzz/seed.sh $< $* $(FUZZ_BUILD)/inputs-$*
	$(FUZZ_BUILD)/fuzz-$* $(FUZZ_BUILD)/inputs-$* -max_total_time=$(FUZZ_SECONDS) -fork=1 \
		-timeout=10 -close_fd_mask=1 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_OPTIONS) \
		|| [ $$? = 70 ] # the last input was a slow one

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o \
		$(BUILD)/tests/fuzz/support.o $(CORE_OBJECTS)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBRARIES) -o $@

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
