! SPDX-License-Identifier: LGPL-2.1-or-later
!
! libinvpkg's self-read and regions for Fortran 2003. Compile this file with
! your program, since a .mod file suits only the compiler that made it.
!
! Trailing blanks in names are ignored. "stat" gets 0 or a negative errno value,
! as in C. Without it, a failure stops the program, as it does for ALLOCATE.
module invpkg
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  public :: invpkg_self_open, invpkg_self_read, invpkg_self_close
  public :: invpkg_self_missed_ns, invpkg_self_is_direct
  public :: invpkg_region_begin, invpkg_region_end

  ! The kind of a count.
  integer, parameter, public :: invpkg_count = c_int64_t

  type, public :: invpkg_self
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: nr_events = 0
  end type

  integer, parameter :: max_events = 8
  integer(c_int), parameter :: ebadf = 9, einval = 22

  interface
    integer(c_int) function c_self_open(events, handle) bind(c, name="invpkg_self_open")
      import
      character(kind=c_char), intent(in) :: events(*)
      type(c_ptr), intent(inout) :: handle
    end function

    integer(c_int) function c_self_read(handle, values) bind(c, name="invpkg_self_read")
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(inout) :: values(*)
    end function

    integer(c_int) function c_self_missed_ns(handle, ns) bind(c, name="invpkg_self_missed_ns")
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(inout) :: ns
    end function

    integer(c_int) function c_self_is_direct(handle) bind(c, name="invpkg_self_is_direct")
      import
      type(c_ptr), value :: handle
    end function

    subroutine c_self_close(handle) bind(c, name="invpkg_self_close")
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function c_region_begin(name) bind(c, name="invpkg_region_begin")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_region_end(name) bind(c, name="invpkg_region_end")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

contains

  subroutine report(err, what, stat)
    integer(c_int), intent(in) :: err
    character(*), intent(in) :: what
    integer, intent(out), optional :: stat

    if (present(stat)) then
      stat = err
    else if (err /= 0) then
      write (error_unit, '(2a, i0, a)') what, " failed with errno ", -err, "; see invpkg_self(3)"
      stop 1
    end if
  end subroutine

  subroutine invpkg_self_open(events, self, stat)
    character(*), intent(in) :: events
    type(invpkg_self), intent(out) :: self
    integer, intent(out), optional :: stat
    integer(c_int) :: err
    integer :: i

    err = c_self_open(trim(events) // c_null_char, self%handle)
    if (err == 0) then
      self%nr_events = 1 + count([(events(i:i) == ",", i = 1, len(events))])
    else
      self%handle = c_null_ptr
    end if
    call report(err, "invpkg_self_open", stat)
  end subroutine

  ! "values" needs an element for each event.
  subroutine invpkg_self_read(self, values, stat)
    type(invpkg_self), intent(in) :: self
    integer(invpkg_count), intent(out) :: values(:)
    integer, intent(out), optional :: stat
    integer(c_int64_t) :: buffer(max_events)
    integer(c_int) :: err

    buffer = 0
    if (.not. c_associated(self%handle)) then
      err = -ebadf
    else if (size(values) < self%nr_events) then
      err = -einval
    else
      err = c_self_read(self%handle, buffer)
      values(:self%nr_events) = buffer(:self%nr_events)
    end if
    call report(err, "invpkg_self_read", stat)
  end subroutine

  subroutine invpkg_self_missed_ns(self, ns, stat)
    type(invpkg_self), intent(in) :: self
    integer(invpkg_count), intent(out) :: ns
    integer, intent(out), optional :: stat
    integer(c_int) :: err

    ns = 0
    err = -ebadf
    if (c_associated(self%handle)) err = c_self_missed_ns(self%handle, ns)
    call report(err, "invpkg_self_missed_ns", stat)
  end subroutine

  logical function invpkg_self_is_direct(self)
    type(invpkg_self), intent(in) :: self

    invpkg_self_is_direct = .false.
    if (c_associated(self%handle)) invpkg_self_is_direct = c_self_is_direct(self%handle) /= 0
  end function

  subroutine invpkg_self_close(self)
    type(invpkg_self), intent(inout) :: self

    call c_self_close(self%handle)
    self = invpkg_self()
  end subroutine

  subroutine invpkg_region_begin(name, stat)
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat

    call report(c_region_begin(trim(name) // c_null_char), "invpkg_region_begin", stat)
  end subroutine

  subroutine invpkg_region_end(name, stat)
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat

    call report(c_region_end(trim(name) // c_null_char), "invpkg_region_end", stat)
  end subroutine

end module
