// SPDX-License-Identifier: GPL-2.0
/*
 * matmul ijk|ikj STRIDE [ROWS]: multiplies two 1000x1000 integer matrices, whose
 * rows lie STRIDE bytes apart on small pages. With ROWS it computes only that
 * many rows of the product; each takes a million inner steps.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define N		1000
#define MAX_STRIDE	65536

/* Volatile keeps the compiler from reordering or vectorising the loops. */
#define AT(matrix, row, column)	(((volatile int *)(matrix))[(row) * pitch + (column)])

static int *new_matrix(size_t pitch)
{
	size_t size = N * pitch * sizeof(int);
	int *matrix = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (matrix == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	/* It fails only on a kernel that has no huge pages to turn off. */
	madvise(matrix, size, MADV_NOHUGEPAGE);
	return matrix;
}

/* Each inner step goes down a column of b: a new line, and nearly always a new page. */
static __attribute__((noinline)) void multiply_ijk(int *c, int *a, int *b, size_t pitch,
						   size_t rows)
{
	for (size_t i = 0; i < rows; i++) {
		for (size_t j = 0; j < N; j++) {
			int sum = 0;

			for (size_t k = 0; k < N; k++)
				sum += AT(a, i, k) * AT(b, k, j);
			AT(c, i, j) = sum;
		}
	}
}

/* Each inner step goes along a row of b. */
static __attribute__((noinline)) void multiply_ikj(int *c, int *a, int *b, size_t pitch,
						   size_t rows)
{
	for (size_t i = 0; i < rows; i++) {
		for (size_t k = 0; k < N; k++) {
			int factor = AT(a, i, k);

			for (size_t j = 0; j < N; j++)
				AT(c, i, j) += factor * AT(b, k, j);
		}
	}
}

static void fill(int *matrix, size_t pitch, size_t rows)
{
	for (size_t i = 0; i < rows; i++)
		for (size_t j = 0; j < N; j++)
			AT(matrix, i, j) = (int)i;
}

int main(int argc, char **argv)
{
	size_t stride = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	size_t rows = argc > 3 ? strtoul(argv[3], NULL, 10) : N;
	size_t pitch = stride / sizeof(int);
	int *a, *b, *c;

	if (argc > 4 || pitch < N || stride > MAX_STRIDE || stride % sizeof(int) || rows > N ||
	    (strcmp(argv[1], "ijk") && strcmp(argv[1], "ikj")))
		errx(2, "usage: matmul ijk|ikj STRIDE [ROWS], with a STRIDE such as 4000 or 4096");
	a = new_matrix(pitch);
	b = new_matrix(pitch);
	c = new_matrix(pitch);
	fill(a, pitch, rows);
	fill(b, pitch, N);
	(strcmp(argv[1], "ijk") ? multiply_ikj : multiply_ijk)(c, a, b, pitch, rows);

	for (size_t i = 0; i < rows; i++)
		if (AT(c, i, i) != (int)i * (N * (N - 1) / 2))
			errx(EXIT_FAILURE, "row %zu of the product is wrong", i);
	return 0;
}
