! An array that is absent or unallocated, given to an elemental procedure's optional dummy.
module weighting
  implicit none
contains
  elemental real function weighted(by, x)
    !$acc routine seq
    real, intent(in), optional :: by
    real, intent(in) :: x
    weighted = x
    if (present(by)) weighted = by * x
  end function

  subroutine weigh(x, by)
    real :: x(:)
    real, optional :: by(:)
    !$acc kernels
    x = weighted(by, x) + 1
    !$acc end kernels
  end subroutine
end module

program absence
  use weighting
  implicit none
  real :: x(3) = [1, 2, 3]
  real, allocatable :: none(:)
  call weigh(x)
  call weigh(x, [2.0, 3.0, 4.0])
  call weigh(x, none)
  print *, x
end program
