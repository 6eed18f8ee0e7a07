! Nests over arrays with gaps, shifted bounds and upwind neighbours, each checked ahead of its loops.
program main
  implicit none
  type cell
    real :: mass, heat
  end type
  real, allocatable :: a(:, :)
  type(cell), allocatable, target :: cells(:, :)
  real, pointer :: heat(:, :)
  integer :: i, j, up
  real :: total

  allocate(a(0:39, -2:17), cells(20, 20))
  heat => cells%heat
  total = 0
  !$acc data create(a, cells)
  !$acc parallel loop collapse(2)
  do j = -2, 17
    do i = 0, 39
      if (i /= 36 .or. j /= 16) a(i, j) = 1
    end do
  end do
  call add(a(1::2, :), 0)
  call add_other(a(38:0:-2, :))
  call add(a(1::2, :), 1)

  !$acc parallel loop collapse(2) private(up) reduction(+:total)
  do j = -2, 15
    do i = 1, 39
      up = i - 1
      if (a(i, j) > 0 .and. j == 3) up = i + 1
      total = total + a(up, j) ! expect: out-of-bounds a a(40,3)
    end do
  end do

  !$acc parallel loop collapse(2)
  do j = 1, 20
    do i = 1, 20
      cells(i, j)%mass = 1
      if (i /= 20 .or. j /= 20) cells(i, j)%heat = 1
    end do
  end do
  !$acc parallel loop collapse(2) reduction(+:total)
  do j = 1, 20
    do i = 1, 20
      if (heat(i, j) > 0) total = total + 1 ! expect: uninitialized-read heat
    end do
  end do
  !$acc end data
  print *, 'done'
contains
  subroutine add(b, shift)
    real :: b(5:, :)
    integer :: shift
    !$acc parallel loop collapse(2) present(b) reduction(+:total)
    do j = 1, 19
      do i = 5, 24
        total = total + b(i + shift, j) ! expect: out-of-bounds b b(25,1)
      end do
    end do
  end subroutine

  subroutine add_other(b)
    real :: b(:, :)
    !$acc parallel loop collapse(2) present(b) reduction(+:total)
    do j = 1, 20
      do i = 1, 20
        if (b(i, j) > 0) total = total + 1 ! expect: uninitialized-read b b(2,19)
      end do
    end do
  end subroutine
end program
