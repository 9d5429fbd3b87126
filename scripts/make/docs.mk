# The reference page is generated, and a test fails while it is out of date.
.PHONY: docs
docs: all
	$(BUILD)/tenantsim settings >$(BUILD)/settings.md
	mv $(BUILD)/settings.md docs/settings.md

# The table of docs/flow.md.
.PHONY: accuracy
accuracy:
	FULL_ACCURACY=1 $(MAKE) check-accuracy
