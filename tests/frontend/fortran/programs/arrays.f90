! Array syntax with overlap, WHERE, FORALL, bounds, strided pointers and automatic arrays.
module work
  implicit none
  type cell
    real(8) :: mass, speed(2)
  end type
contains
  subroutine smooth(u, first)
    integer, intent(in) :: first
    real(8), intent(inout) :: u(first:, :)
    real(8) :: edge(size(u, 2))
    !$acc kernels
    edge = u(first, :)
    u(first + 1:, :) = u(:ubound(u, 1) - 1, :) + lbound(u, 1)
    u(first, :) = edge(size(edge):1:-1)
    !$acc end kernels
  end subroutine

  real(8) function spread_of(n, v)
    !$acc routine seq
    integer, value :: n
    real(8), intent(in) :: v(n)
    real(8) :: centred(0:n - 1)
    centred = v - sum(v) / n
    spread_of = sqrt(sum(centred**2)) + centred(0)
  end function
end module

program arrays
  use work
  implicit none
  integer, parameter :: n = 8
  real(8), target :: a(n), b(-1:n - 2), m(n, 4), s(4)
  real(8), pointer :: odd(:), column(:), masses(:), shifted(:)
  type(cell), target :: cells(n)
  real(8) :: total, largest, t(4, 4)
  integer :: i, j, order(n)

  a = [(dble(mod(5 * i, 7)), i = 1, n)]
  m = reshape([(dble(i), i = 1, 4 * n)], shape(m))
  order = [(mod(3 * i, n) + 1, i = 1, n)]
  !$acc kernels
  b = a * 2 + 1
  a(2:) = a(:n - 1)
  b = b(n - 2:-1:-1)
  a = a / a(3)
  a(order) = a + b
  order(order) = [(i, i = 1, n)]
  a = a + order
  m(:, 2) = m(:, 1) + m(:, 3)
  total = sum(a * b)
  largest = maxval(abs(m - 20), mask=m < 25)
  s = sum(m, dim=1)
  cells%mass = a
  cells(:)%speed(2) = b
  cells%speed(1) = 0
  !$acc end kernels
  print *, a, b, total, largest, s, cells

  !$acc kernels
  where (a > 6) a = a - sum(a) / 100
  where (b > 8)
    b = -b
    where (a > 10) a = 0
  elsewhere (b > 3)
    b = cshift(b, 1)
  elsewhere
    b = 1 / b
  end where
  forall (i = 1:4, j = 1:4) t(i, j) = 10 * i + j
  forall (i = 1:4, j = 1:4, i /= j) t(i, j) = t(j, i)
  forall (i = 2:4)
    t(i, :) = t(i - 1, :)
    s(i) = t(i, i)
  end forall
  !$acc end kernels
  print *, a, b, t, s

  call smooth(m(2:7:2, :), -3)
  !$acc parallel loop
  do j = 1, 4
    s(j) = spread_of(n, m(:, j)) + spread_of(3, m(j, 2:4))
  end do
  print *, m, s

  odd => a(1:n:2)
  masses => cells%mass
  !$acc data copy(a, cells)
  !$acc parallel loop
  do i = 1, size(odd)
    odd(i) = masses(2 * i) + i
    masses(2 * i - 1) = -i
  end do
  !$acc end data
  !$acc parallel loop gang private(column)
  do j = 1, 4
    column => m(n:1:-1, j)
    !$acc loop vector
    do i = 1, n
      column(i) = column(i) + i
    end do
  end do
  odd => a(1:n - 1)
  shifted => a(2:n)
  !$acc kernels copy(a)
  shifted = odd
  !$acc end kernels
  print *, a, m, cells%mass
end program
