# The reference page is generated, and a test fails while it is out of date.
.PHONY: docs
docs: all
	$(BUILD)/tenantsim settings >$(BUILD)/settings.md
	mv $(BUILD)/settings.md docs/settings.md
