# `make check-browser` opens reports in Chromium.
.PHONY: check-browser
check-browser: $(BUILD)/tenantsim
	TENANTSIM=$(abspath $<) tests/browser/run.sh
