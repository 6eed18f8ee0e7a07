! Constants whose values ask about their own shape or type.
module tables
  implicit none
  integer :: k
  integer, parameter :: order(2, 3) = reshape([1, 4, 5, 4, 2, 6], shape(order))
  integer, parameter :: squares(-1:2) = [(k * k, k = lbound(squares, 1), ubound(squares, 1))]
  real(8), parameter :: shares(4) = 1.0d0 / size(shares), eps = epsilon(eps)
  integer(2), parameter :: most = huge(most), bytes = kind(bytes)
  character(5), parameter :: rule = repeat('-', len(rule))
contains
  integer function lookup(i)
    !$acc routine seq
    integer, value :: i
    integer :: own(2, 2) = reshape([7, 8, 9, 10], shape(own))
    lookup = own(i, 2)
  end function
end module

program own_inquiries
  use tables
  implicit none
  integer :: i, got(2)
  real(8) :: part(2)
  !$acc parallel loop
  do i = 1, 2
    got(i) = order(i, 3) + 10 * squares(i) + most + bytes + 100 * lookup(i) + index(rule, '-', back=.true.)
    part(i) = shares(i) + i * eps
  end do
  print *, got, part
end program
