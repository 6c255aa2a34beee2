! SPDX-License-Identifier: LGPL-2.1-or-later
! Counts one loop.  gfortran /usr/include/invpkg.f90 self.f90 -linvpkg
program count_loop
  use invpkg
  implicit none
  type(invpkg_self) :: self
  integer(invpkg_count) :: before(2), after(2)
  double precision, volatile :: total = 0
  integer :: i

  call invpkg_self_open("cycles,instructions:u", self)
  call invpkg_self_read(self, before)
  do i = 1, 100000
    total = total + 1d0 / i
  end do
  call invpkg_self_read(self, after)
  call invpkg_self_close(self)

  print '(a, f0.4)', "sum ", total
  print '(a, i0)', "cycles ", after(1) - before(1)
  print '(a, i0)', "instructions ", after(2) - before(2)
end program
