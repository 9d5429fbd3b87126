# `make check-baselines` gates the scenarios on results/, and `make baselines` writes that afresh.
.PHONY: baselines check-baselines
baselines: $(BUILD)/tenantsim
	TENANTSIM=$(abspath $<) scripts/baselines.sh

check-baselines: $(BUILD)/tenantsim
	rm -rf $(BUILD)/results
	$< check scenarios --junit $(BUILD)/scenarios.xml -o $(BUILD)/results
	$< diff results $(BUILD)/results
