.PHONY: bench
bench: all $(BUILD)/yardstick
	scripts/bench/bench.sh $(abspath $(BUILD))

$(BUILD)/yardstick: scripts/bench/yardstick.c
	$(CC) -O2 $< $(shell pkg-config --libs gsl) -o $@
