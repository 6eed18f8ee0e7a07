! Assumed-rank dummies, and the special values that are often used to fill them.
module filling
  use, intrinsic :: ieee_arithmetic
  implicit none
contains
  subroutine fill(x, class)
    real, contiguous :: x(..)
    type(ieee_class_type) :: class
    !$acc data copyout(x)
    select rank (y => x)
    rank (0)
      !$acc serial present(y)
      y = ieee_value(y, ieee_quiet_nan)
      !$acc end serial
    rank (2)
      !$acc kernels
      y = ieee_value(1.0, class)
      y(2, 2) = ieee_copy_sign(real(size(y, 2)), -0.0)
      !$acc end kernels
    end select
    !$acc end data
  end subroutine
end module

program ranks
  use filling
  implicit none
  real :: single, table(2, 3)
  logical :: facts(6, 3)
  call fill(single, ieee_positive_zero)
  call fill(table, ieee_negative_inf)
  table(1, 1:3) = [0.0, tiny(1.0) / 4, single]
  !$acc serial copyout(facts)
  facts = reshape([ieee_is_normal(table), ieee_is_negative(table), ieee_unordered(table, 1.0)], [6, 3])
  !$acc end serial
  print *, ieee_is_nan(single), table(2, 2), table(2, 3) < -huge(1.0), facts
end program
