# `make` builds build/tenantsim and `make check` tests it. Other targets are in scripts/make/.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

# zlib checks the checksum of a gzip file, which libarchive does not.
PACKAGES := glib-2.0 gsl libcjson libarchive libmurmurhash zlib
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
# Contraction is off so that a result has the same bytes with and without FMA hardware.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno
INCLUDES := -Isim -Imodels -I$(BUILD)/generated -DTENANTSIM_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LIBRARIES := $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP

SOURCES := $(sort $(wildcard sim/*/*.c sim/*/*/*.c models/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
CORE_OBJECTS := $(filter-out $(BUILD)/sim/cli/%,$(OBJECTS))
COMMANDS := $(sort $(patsubst sim/cli/command_%.c,%,$(wildcard sim/cli/command_*.c)))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/tenantsim

$(BUILD)/tenantsim: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# A command is one file, sim/cli/command_NAME.c; this lists them for main.c.
$(BUILD)/generated/commands.def: FORCE
	@mkdir -p $(@D)
	@printf 'COMMAND(%s)\n' $(COMMANDS) >$@.new; cmp -s $@.new $@ && rm $@.new || mv $@.new $@
$(BUILD)/sim/cli/main.o: $(BUILD)/generated/commands.def

clean:
	rm -rf $(BUILD)

include $(wildcard scripts/make/*.mk)
-include $(OBJECTS:.o=.d)
