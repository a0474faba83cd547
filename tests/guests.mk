# Boots other kernels under qemu, since each has its own verifier and its own way to set probes.

.PHONY: guests

GUESTS ?= linux-image-cloud-amd64 linux-image-6.12-cloud-amd64

ci: guests

guests: venv ## Run the probes on the kernel of each Debian meta-package in GUESTS
	$(HEADING)
	@tools/install-packages guests
	GUESTS="$(GUESTS)" $(VENV)/bin/python $(PYTEST) --dist loadgroup tests/guests $(PYTEST_OPTIONS)
