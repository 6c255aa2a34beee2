# SPDX-License-Identifier: GPL-2.0
# The kernel's ynl client and its schema, from the tree that has the harness.
ynl_files	:= lib/__init__.py lib/nlspec.py lib/ynl.py
ynl_tree	:= $(KSELFTEST)/../../..
ifneq ($(wildcard $(ynl_tree)/tools/net/ynl/lib/ynl.py),)
GENERATED	+= $(addprefix $(O)/netlink/ynl/,$(ynl_files) genetlink-legacy.yaml invpkg.yaml)
endif

$(O)/netlink/ynl/lib/%: $(ynl_tree)/tools/net/ynl/lib/%
	@install -Dm644 $< $@

$(O)/netlink/ynl/genetlink-legacy.yaml: $(ynl_tree)/Documentation/netlink/genetlink-legacy.yaml
	@install -Dm644 $< $@

$(O)/netlink/ynl/invpkg.yaml: ../uapi/invpkg.yaml
	@install -Dm644 $< $@
