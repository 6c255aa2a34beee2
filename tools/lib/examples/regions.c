// SPDX-License-Identifier: LGPL-2.1-or-later
/* Regions around an OpenMP loop.  cc -fopenmp regions.c $(pkg-config --cflags --libs libinvpkg) */
#include <stdio.h>

#include <invpkg.h>

int main(void)
{
	double sum = 0;

	invpkg_region_begin("main");
#pragma omp parallel
	{
		double part = 0;

		/* Each thread enters the region, and the totals add the threads up. */
		invpkg_region_begin("harmonic");
#pragma omp for nowait
		for (int i = 1; i <= 100000; i++)
			part += 1.0 / i;
		invpkg_region_end("harmonic");
#pragma omp atomic
		sum += part;
	}
	invpkg_region_end("main");

	printf("sum %.4f\n", sum);
	return 0;
}
