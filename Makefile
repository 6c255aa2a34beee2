# SPDX-License-Identifier: GPL-2.0
#
#   make && sudo make install	the module for the running kernel, and user space
#   make demo | test | test-all | bench	on the emulated board
#   sudo make silicon	on a real board: tests, self-check, benchmark
#   make lint [FILES=...] | deb | static | uninstall | clean
#
# Documentation/install.rst describes the variables.

KVER		?= $(shell uname -r)
KDIR		?= $(or $(KERNEL_SRC),/lib/modules/$(KVER)/build)
DEPMOD		?= depmod
INSTALL_MOD_PATH ?= $(DESTDIR)
INSTALL_MOD_DIR	?= updates

ifdef KERNEL_SRC
# Yocto's module class: only the module, built in place, and O is the kernel's.
.DEFAULT_GOAL	:= modules
module_dir	:= $(CURDIR)
else
out		:= $(abspath $(or $(O),build))
release		:= $(or $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
			$(KDIR)/include/generated/utsrelease.h 2>/dev/null),$(KVER))
module_dir	:= $(out)/module/$(release)
# kbuild would take our O for its own.
MAKEOVERRIDES	:= $(filter-out O=%,$(MAKEOVERRIDES))
unexport O
endif

MAKEFLAGS	+= --no-print-directory
kbuild		= $(MAKE) -C $(KDIR) M=$(module_dir)
installed	= $(INSTALL_MOD_PATH)/lib/modules/$(release)/$(INSTALL_MOD_DIR)
depmod		= $(if $(INSTALL_MOD_PATH),,$(DEPMOD) $(release))

all: modules tools

# Before Linux 6.13 kbuild writes beside the sources, so give it a tree of links.
modules:
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$(KVER), or set KDIR." >&2; exit 1; }
ifndef KERNEL_SRC
	@mkdir -p $(module_dir)
	@find $(module_dir) -xtype l -delete
	@cp -rsf $(addprefix $(CURDIR)/,Kbuild kmod uapi) $(module_dir)
endif
	+$(kbuild) $(or $(MODULE_GOALS),modules)

modules_install:
	+$(kbuild) INSTALL_MOD_PATH=$(INSTALL_MOD_PATH) INSTALL_MOD_DIR=$(INSTALL_MOD_DIR) \
		DEPMOD=true modules_install
	$(if $(KERNEL_SRC),,$(depmod))

tools:
	$(MAKE) -C tools O=$(out)

selftests: tools
	$(MAKE) -C selftests O=$(out)

install: all
	$(MAKE) modules_install O=$(out)
	$(MAKE) -C tools O=$(out) install

uninstall:
	$(RM) $(installed)/invpkg.ko*
	$(depmod)
	$(MAKE) -C tools O=$(out) uninstall

clean:
ifdef KERNEL_SRC
	+$(kbuild) clean
else
	$(RM) -r $(addprefix $(out)/,module tools host selftests deb demo lint static)
endif

setup:
	@selftests/board/setup --tests

demo:
	@selftests/board/setup
	@selftests/board/demo $(out)/demo

test: setup
	@O=$(out) selftests/run-tests $(TESTS)

test-all: setup
	@O=$(out) selftests/run-tests --all $(TESTS)

bench: setup
	@selftests/bench/run

silicon: install
	$(MAKE) -C selftests O=$(out)
	@$(out)/selftests/silicon/first-contact

lint: setup
	@O=$(out) .ci/lint $(FILES)

static:
	@selftests/board/setup
	@O=$(out) tools/packaging/make-static

deb:
	@O=$(out) tools/packaging/make-deb

.PHONY: all modules modules_install tools selftests install uninstall clean
.PHONY: setup demo test test-all bench silicon lint static deb
