# SPDX-License-Identifier: GPL-2.0
# An old program meets the shared library, so that comes before the archive.
$(O)/abi/old_program_test: private all_ldflags += -Wl,--push-state,--no-as-needed \
	$(tools)/libinvpkg.so.0 -Wl,--pop-state
