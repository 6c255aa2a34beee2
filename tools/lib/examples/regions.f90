! SPDX-License-Identifier: LGPL-2.1-or-later
! Regions around an OpenMP loop.  gfortran -fopenmp /usr/include/invpkg.f90 regions.f90 -linvpkg
program regions
  use invpkg
  implicit none
  double precision :: total = 0
  integer :: i

  call invpkg_region_begin("main")
  !$omp parallel reduction(+ : total)
  ! Each thread enters the region, and the totals add the threads up.
  call invpkg_region_begin("harmonic")
  !$omp do
  do i = 1, 100000
    total = total + 1d0 / i
  end do
  !$omp end do nowait
  call invpkg_region_end("harmonic")
  !$omp end parallel
  call invpkg_region_end("main")

  print '(a, f0.4)', "sum ", total
end program
