# `make check-threads` looks for data races with ThreadSanitizer.
THREADS_BUILD := $(BUILD)/threads
THREADS_LOCKS := $(THREADS_BUILD)/tests/threads/glib_locks.o
THREADS_MAKE = $(MAKE) BUILD=$(THREADS_BUILD) CFLAGS='-O1 -g -fsanitize=thread'

.PHONY: check-threads
check-threads:
	+$(THREADS_MAKE) $(THREADS_LOCKS)
	+$(THREADS_MAKE) LDFLAGS='$(THREADS_LOCKS) -Wl,--wrap=g_mutex_lock,--wrap=g_mutex_unlock' all
	tests/threads/run.sh $(THREADS_BUILD)/tenantsim
