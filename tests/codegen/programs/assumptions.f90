! One kernel is given arrays that keep, and that break, what a GPU's fastest build of it assumes.
module loops
  implicit none
  type point
    real :: x
    integer(2) :: tag
    real :: y
  end type
contains
  subroutine smooth(to, from, low)
    integer :: low, i, j
    real, target :: to(low:, :), from(low:, :)
    !$acc parallel loop present(to, from)
    do i = low, low + size(to, 1) - 1
      !$acc loop seq
      do j = 2, size(to, 2) - 1
        to(i, j) = (from(i, j - 1) + from(i, j) + from(i, j + 1)) / 4 + 1
      end do
    end do
  end subroutine

  subroutine branches(a, way, twice)
    real :: a(:, :)
    integer :: way
    logical :: twice
    !$acc kernels present(a)
    if (way == 1 .or. mod(way, 5) == 4) then
      a = a + 1
    else if (way > 2 .and. .not. twice) then
      a = a - 2
    else
      a = a / 2
    end if
    if (twice) a = a + 3
    !$acc end kernels
  end subroutine
end module

program assumptions
  use loops
  implicit none
  real, target :: a(40, 30), b(40, 30)
  type(point), target :: points(40, 30)
  real, pointer :: ys(:, :)
  integer :: i, way

  a = reshape([(mod(i, 13), i = 1, 1200)], shape(a))
  b = 0
  points = point(1, 2_2, 3)
  ys => points%y
  !$acc data copy(a, b, points)
  call smooth(b, a, 1)
  call smooth(b(1:39:2, :), a(21:40, :), -5)
  call smooth(a(40:1:-1, :), b(:, 30:1:-1), 0)
  call smooth(b, a, 2000000000)
  call smooth(a, a, 1)
  !$acc parallel loop
  do i = 1, 40
    ys(i, 7) = ys(i, 8) + b(i, 9)
  end do
  do i = 0, 40
    call branches(b, mod(i, 7), mod(i, 3) == 0)
  end do
  way = 2
  !$acc data create(way)
  !$acc serial present(way)
  way = 1
  !$acc end serial
  call branches(b, way, .false.)
  !$acc end data
  !$acc end data
  print '(3f12.1)', sum(dble(a)), sum(dble(b)), sum(dble(points%y))
end program
