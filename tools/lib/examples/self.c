// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts one loop.  cc self.c $(pkg-config --cflags --libs libinvpkg) */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <invpkg.h>

int main(void)
{
	uint64_t before[2], after[2];
	struct invpkg_self *self;
	volatile double sum = 0;
	int err;

	err = invpkg_self_open("cycles,instructions:u", &self);
	if (err) {
		fprintf(stderr, "invpkg_self_open: %s\n", strerror(-err));
		return 1;
	}

	invpkg_self_read(self, before);
	for (int i = 1; i <= 100000; i++)
		sum += 1.0 / i;
	err = invpkg_self_read(self, after);
	invpkg_self_close(self);
	if (err) {
		fprintf(stderr, "invpkg_self_read: %s\n", strerror(-err));
		return 1;
	}

	printf("sum %.4f\n", sum);
	printf("cycles %" PRIu64 "\n", after[0] - before[0]);
	printf("instructions %" PRIu64 "\n", after[1] - before[1]);
	return 0;
}
