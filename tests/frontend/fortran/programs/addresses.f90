! Memory that device code manages itself: private allocatables, C pointers, and atomics with computed places.
module columns
  use, intrinsic :: iso_c_binding
  implicit none
  integer, parameter :: biggest = huge(biggest)
contains
  subroutine double(address, n)
    !$acc routine seq
    type(c_ptr), value :: address
    integer, value :: n
    real, pointer :: values(:)
    if (.not. c_associated(address)) return
    call c_f_pointer(address, values, [n])
    !$acc data present(values)
    values = 2 * values
    !$acc end data
  end subroutine

  subroutine swap(place, pair)
    !$acc routine seq
    integer(8) :: place
    real :: pair(2), scratch(2)
    pointer(start, scratch)
    start = place
    scratch = pair(2:1:-1)
    pair = scratch
  end subroutine
end module

program addresses
  use columns
  implicit none
  real, target :: table(3, 4)
  real, allocatable :: work(:)
  integer :: tally(0:3), j, k
  integer(8) :: place

  table = reshape([(real(k), k = 1, 12)], [3, 4])
  tally = 0
  !$acc parallel loop private(work) copy(table, tally)
  do j = 1, 4
    allocate(work(j))
    work = 1
    table(1, j) = sum(work)
    deallocate(work)
    call double(c_loc(table(1, j)), 3)
    call double(c_null_ptr, 3)
    !$acc atomic
    tally(count(table(:, j) > 10)) = tally(count(table(:, j) > 10)) + biggest / 2**30
  end do
  print *, table, tally

  ! A pool that the region only takes an address in.
  allocate(work(8))
  !$acc parallel loop create(work) private(place)
  do j = 1, 4
    place = loc(work(2 * j - 1))
    call swap(place, table(:, j))
  end do
  print *, table
end program
