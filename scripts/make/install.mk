PREFIX ?= /usr/local
INSTALL_FILES = PREFIX='$(PREFIX)' DESTDIR='$(DESTDIR)' scripts/install.sh $@ $(BUILD) $(VERSION)

.PHONY: install uninstall dist deb check-install check-docs fresh-machine
install: $(BUILD)/tenantsim $(BUILD)/tenantsim.1 $(BUILD)/scenario.schema.json
	$(INSTALL_FILES)

uninstall:
	$(INSTALL_FILES)

$(BUILD)/tenantsim.1: $(BUILD)/tenantsim scripts/man-page.sh
	scripts/man-page.sh $< >$@

$(BUILD)/scenario.schema.json: $(BUILD)/tenantsim
	$< settings --schema >$@

# Of the last commit, not of the working files.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tenantsim-$(VERSION)/ -o $(BUILD)/tenantsim-$(VERSION).tar.gz HEAD

deb: $(BUILD)/tenantsim
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/tenantsim
	scripts/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

check-install:
	tests/install.sh

check-docs: $(BUILD)/tenantsim $(BUILD)/tenantsim.1 $(BUILD)/scenario.schema.json
	rm -rf $(BUILD)/installed
	$(MAKE) install PREFIX=$(abspath $(BUILD))/installed DESTDIR=
	tests/docs.sh $(abspath $(BUILD))/installed $(DOCS)

# As root: the package, the demo and the tests on a minimal Debian that debootstrap fetches.
fresh-machine: deb
	tests/fresh-machine.sh $(BUILD)/tenantsim_$(VERSION)_*.deb
