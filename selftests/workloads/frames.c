// SPDX-License-Identifier: GPL-2.0
/*
 * frames COUNT [kill]
 *
 * Each region "frame" holds "physics", of a million instructions, and "draw", of
 * three million. In every fiftieth frame "draw" is five times as long. With
 * "kill" the program then dies of SIGKILL inside the region "shutdown".
 */
#include <err.h>
#include <invpkg.h>
#include <signal.h>
#include <stdlib.h>

#include "lib/spin.h"

static void work(const char *region, uint64_t instructions)
{
	invpkg_region_begin(region);
	spin(instructions);
	invpkg_region_end(region);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: frames COUNT [kill]");
	for (unsigned long left = strtoul(argv[1], NULL, 10); left; left--) {
		invpkg_region_begin("frame");
		work("physics", 1000000);
		work("draw", left % 50 ? 3000000 : 15000000);
		invpkg_region_end("frame");
	}
	if (argc > 2) {
		invpkg_region_begin("shutdown");
		raise(SIGKILL);
	}
	return 0;
}
