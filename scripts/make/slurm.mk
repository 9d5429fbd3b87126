# Runs a sweep through a real Slurm of its own on loopback, and through GNU parallel.
.PHONY: check-slurm
check-slurm: $(BUILD)/tenantsim
	TENANTSIM=$(abspath $<) tests/slurm.sh
