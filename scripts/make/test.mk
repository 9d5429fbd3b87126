# Each tests/test_NAME.c is one Check program; every other tests/*.c is linked into all of them.
SUITES := $(patsubst tests/test_%.c,%,$(sort $(wildcard tests/test_*.c)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/test_%,$(wildcard tests/*.c)))
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: check sanitize $(SUITES:%=check-%)
.SECONDARY: $(TEST_SUPPORT) $(SUITES:%=$(BUILD)/tests/test_%.o)
check: $(SUITES:%=check-%)

$(SUITES:%=check-%): check-%: $(BUILD)/tests/test_% $(BUILD)/tenantsim
	TENANTSIM=$(abspath $(BUILD)/tenantsim) $<

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(TEST_SUPPORT) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(shell pkg-config --libs check) -o $@

sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g -Werror $(SANITIZERS)' check

-include $(wildcard $(BUILD)/tests/*.d)
