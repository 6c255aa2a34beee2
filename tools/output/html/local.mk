# SPDX-License-Identifier: GPL-2.0
# A page carries its style and scripts, so they are built in. Without dygraphs it has no timeline.

DYGRAPHS	?= /usr/share/javascript/dygraphs
page		:= output/html
page_library	:= $(wildcard $(DYGRAPHS)/dygraph.min.js)
page_style	:= $(wildcard $(DYGRAPHS)/dygraph.min.css) $(page)/page.css
page_script	:= $(patsubst %,$(page)/%.js,late sections tables address figures timeline flame)

# $(call embed,NAME) prints the files in $(NAME) as a C string of that name.
embed = echo 'const char $1[] ='; sed '/sourceMappingURL=/d' $($1) /dev/null | \
	od -An -v -tx1 | sed 's/ /\\x/g; s/.*/"&"/'; echo '"";';

GENERATED	+= $(O)/$(page)/assets.c
$(O)/$(page)/assets.c: $(page_library) $(page_style) $(page_script) \
		       $(call remember,dygraphs,$(page_library))
	$(call show,GEN) { $(foreach name,page_library page_style page_script,$(call embed,$(name))) } >$@
