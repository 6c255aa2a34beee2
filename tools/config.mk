# SPDX-License-Identifier: GPL-2.0
# What tools/Makefile and selftests/Makefile share. Each builds into its own
# directory under O, and from here on O names that directory.

top		:= ..
out		:= $(abspath $(or $(O),$(top)/build))
override O	:= $(out)/$(notdir $(CURDIR))
VERSION		:= $(file <$(top)/VERSION)

PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
LIBDIR		?= $(PREFIX)/lib
LIBEXECDIR	?= $(PREFIX)/libexec
INCLUDEDIR	?= $(PREFIX)/include
DATADIR		?= $(PREFIX)/share
MANDIR		?= $(DATADIR)/man
SYSCONFDIR	?= /etc

MAKEFLAGS	+= --no-builtin-rules --no-print-directory
ifeq ($(origin CC),default)
CC		:= $(CROSS_COMPILE)gcc
endif
ifeq ($(origin FC),default)
FC		:= $(CROSS_COMPILE)gfortran
endif
ifeq ($(origin AR),default)
AR		:= $(CROSS_COMPILE)ar
endif
PKG_CONFIG	?= $(CROSS_COMPILE)pkg-config
CFLAGS		?= -O2 -g
FFLAGS		?= -O2 -g

# Each optional library is used if it is there; NCURSES=0 and so on leave it out.
have		= $(shell $(PKG_CONFIG) --exists $1 && echo 1)
NCURSES		?= $(call have,ncursesw)
LIBDW		?= $(call have,libdw)
# These two have no pkg-config file. Only x86 takes event names from libpfm4.
have_header	= $(CC) $(CPPFLAGS) -E -include $1 -xc /dev/null >/dev/null 2>&1 && echo 1
LIBIBERTY	?= $(shell $(call have_header,libiberty/demangle.h))
LIBPFM		?= $(shell $(CC) -dumpmachine | grep -Eq '^(x86_64|i.86)-' && \
			$(call have_header,perfmon/pfmlib.h))
optional	:= $(foreach name,NCURSES LIBDW LIBIBERTY LIBPFM,$(if $(filter 1,$($(name))),$(name)))
with		= $(if $(filter $1,$(optional)),$2)

lib_packages	:= libnl-genl-3.0 libkmod
packages	:= $(lib_packages) json-c sqlite3 \
		   $(call with,NCURSES,ncursesw) $(call with,LIBDW,libdw libelf)
static		:= $(if $(filter 1,$(STATIC)),-static)

ifneq ($(filter-out clean uninstall,$(or $(MAKECMDGOALS),all)),)
ifneq ($(call have,$(packages)),1)
$(error $(PKG_CONFIG) cannot find all of $(strip $(packages)). On Debian: apt install \
	pkgconf libnl-genl-3-dev libkmod-dev libjson-c-dev libsqlite3-dev)
endif
package_cflags	:= $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(packages)))
lib_libs	:= $(shell $(PKG_CONFIG) $(static:-%=--%) --libs $(lib_packages))
all_libs	:= $(LDLIBS) $(shell $(PKG_CONFIG) $(static:-%=--%) --libs $(packages)) \
		   $(call with,LIBIBERTY,-liberty) $(call with,LIBPFM,-lpfm) -lm
endif

# On a 32-bit system, files may pass 2 GiB, inode numbers 2^32, and the date 2038.
wide_types	:= $(if $(shell $(CC) $(CFLAGS) -dM -E -xc /dev/null 2>/dev/null | grep __LP64__),,\
			-D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
all_cflags	= -std=gnu11 -D_GNU_SOURCE $(wide_types) -pthread -Wall -Wextra -Wno-unused-parameter \
		  $(optional:%=-DHAVE_%) $(static:%=-DINVPKG_STATIC) \
		  -DINVPKG_VERSION='"$(VERSION)"' \
		  -DINVPKG_DATADIR='"$(DATADIR)/invpkg"' \
		  -DINVPKG_SYSCONFDIR='"$(SYSCONFDIR)/invpkg"' \
		  -I$(top) -I$(top)/tools -I$(top)/tools/lib -I$(out)/tools $(package_cflags) \
		  $(CPPFLAGS) $(CFLAGS)
all_ldflags	= -pthread -Wl,--as-needed $(CFLAGS) $(LDFLAGS)

# $(call show,TAG) starts a recipe: a short line, or the whole command with V=1.
show		= @mkdir -p $(@D); $(if $(V),set -x;,printf '  %-7s %s\n' $1 $(@:$(out)/%=%);)

# $(call remember,NAME,TEXT) names a file that is touched whenever TEXT changes.
define remember
$(shell mkdir -p $(O); printf '%s\n' '$(subst ','\'',$(strip $2))' >$(O)/.$1.new; \
	cmp -s $(O)/.$1.new $(O)/.$1 && rm $(O)/.$1.new || mv $(O)/.$1.new $(O)/.$1)$(O)/.$1
endef

.DEFAULT_GOAL	:= all
.DELETE_ON_ERROR:
.SECONDARY:

clean:
	$(RM) -r $(O)

.PHONY: all install uninstall clean
