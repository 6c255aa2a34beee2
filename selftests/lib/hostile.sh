# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# Names that must stay text in every output.

# It fits the 15 bytes of a process's name, and is shown as $hostile_comm_shown.
hostile_comm=$(printf '="a,\\\n\033[7m<b>;\377')
hostile_comm_shown='="a,\\x0a\x1b[7m<b>;\xff'

hostile_name=$(printf '</script><script>hacked=1</script><!--"\047><img src=x onerror=hacked=2>,;\n\033[2J\377')
