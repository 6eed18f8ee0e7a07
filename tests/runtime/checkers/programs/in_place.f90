! Arrays that NVHPC passes as they are, and gfortran as copies.
module passing
  implicit none
  type cell
    real :: x = 1, v = 2
  end type
  type solver
  contains
    procedure :: relax
  end type
  interface halve
    module procedure halve_1, halve_2
  end interface
contains
  subroutine halve_1(w)
    real, contiguous :: w(:)
    !$acc kernels present(w)
    w = w / 2
    !$acc end kernels
  end subroutine
  subroutine halve_2(w)
    real, contiguous :: w(:,:)
    call halve(w(:,1))
  end subroutine
  subroutine relax(self, w)
    class(solver) :: self
    real, contiguous :: w(:,:)
    call halve(w)
  end subroutine
  real function total(w)
    real :: w(:)
    integer :: i
    total = 0
    !$acc parallel loop present(w) reduction(+:total)
    do i = 1, size(w)
      total = total + w(i)
    end do
  end function
  subroutine clear(w)
    real, contiguous :: w(:)
    w = 0
  end subroutine
  subroutine step(u)
    real :: u(:,:)
    type(solver) :: method
    integer :: first(2) = 1
    call halve(u(:, first(1):min(2, size(u, 2))))
    call method%relax(w=u)
  end subroutine
  subroutine double(w)
    real, contiguous, optional :: w(:)
    if (.not. present(w)) return
    !$acc kernels present(w)
    w = 2 * w
    !$acc end kernels
  end subroutine
  subroutine perhaps(w)
    real, optional :: w(:)
    call double(w)
  end subroutine
  subroutine with_gaps(u)
    real :: u(:,:)
    call clear(u(2,:))
  end subroutine
end module

program in_place
  use passing
  implicit none
  real :: u(4,3), speeds
  type(cell) :: cells(9)
  complex :: z(4) = (1, 3)
  integer :: turns, i, j
  u = 8
  call with_gaps(u)
  !$acc data copy(u, cells, z)
  call step(u)
  speeds = total(cells(2:8:2)%v) + total(cells%x)
  call perhaps()
  call perhaps(u(:,3))
  if (total(cells%x) == 9) speeds = speeds + total(cells%v)
10 named: if (total(cells%v) /= 18) then
    error stop
  end if named
  print *, total(cells%x)
  arms: if (speeds < 0) then
    error stop
  else if (total(cells%x) /= 9) then arms
    error stop
  else if (total(cells%v) == 18) then
    turns = 1
  else if (speeds > 0) then arms
    error stop
  else arms
    error stop
  end if arms
  do 20 while (total(cells(:turns)%v) < 4)
20 turns = turns + 1
  again: do while (total(cells(:turns)%v) < 10)
    turns = turns + 1
    if (turns == 3) cycle again
  end do again
  if (turns /= 5 .or. total(z%re) /= 4 .or. total(z(2:3)%im) /= 6) error stop
  counted: do i = nint(total(cells%x)), nint(total(cells%v)), 3
    if (i == 12) cycle counted
    turns = turns + 1
  end do counted
  do 30 j = 1, nint(total(cells(:2)%x))
  do 30 i = 1, nint(total(cells(:j)%v))
    if (i == 1) goto 30
    turns = turns + 10
30 continue
  if (turns /= 48 .or. sum([(i * total(cells%x), i = 1, nint(total(z%re)))]) /= 90) error stop
  print *, (total(cells%v) + i, i = 1, 2)
  !$acc end data
  if (speeds /= 35 .or. sum(u) /= 78) error stop
end program
