! The program of 100 lines that start-up is timed on: conjugate gradients for the heat in a plate.
module plate_solver
  implicit none
  integer, parameter :: dp = kind(1d0)
  type plate
    integer :: n
    real(dp), allocatable :: heat(:, :), source(:, :)
  end type
contains
  subroutine set_up(p, n)
    type(plate), intent(out) :: p
    integer, intent(in) :: n
    integer :: i, j
    p%n = n
    allocate (p%heat(0:n + 1, 0:n + 1), p%source(0:n + 1, 0:n + 1), source=0d0)
    do j = 1, n
      do i = 1, n
        p%source(i, j) = sin(real(i, dp) / n) * cos(real(j, dp) / n)
      end do
    end do
  end subroutine

  subroutine apply(x, y, n)
    integer, intent(in) :: n
    real(dp), intent(in) :: x(0:, 0:)
    real(dp), intent(inout) :: y(0:, 0:)
    integer :: i, j
    !$acc parallel loop collapse(2) present(x, y)
    do j = 1, n
      do i = 1, n
        y(i, j) = (4 + 1d0 / 1000) * x(i, j) - x(i - 1, j) - x(i + 1, j) - x(i, j - 1) - x(i, j + 1)
      end do
    end do
  end subroutine

  real(dp) function dot(x, y, n) result(total)
    integer, intent(in) :: n
    real(dp), intent(in) :: x(0:, 0:), y(0:, 0:)
    integer :: i, j
    total = 0
    !$acc parallel loop collapse(2) present(x, y) reduction(+:total)
    do j = 1, n
      do i = 1, n
        total = total + x(i, j) * y(i, j)
      end do
    end do
  end function

  subroutine solve(p, steps)
    type(plate), intent(inout) :: p
    integer, intent(out) :: steps
    real(dp), dimension(0:p%n + 1, 0:p%n + 1) :: residual, direction, image
    real(dp) :: square, last_square, length
    integer :: i, j, n
    n = p%n
    !$acc data create(residual, direction, image) present(p%heat, p%source)
    !$acc kernels
    residual = p%source
    direction = residual
    !$acc end kernels
    square = dot(residual, residual, n)
    do steps = 1, 500
      call apply(direction, image, n)
      length = square / dot(direction, image, n)
      !$acc parallel loop collapse(2)
      do j = 1, n
        do i = 1, n
          p%heat(i, j) = p%heat(i, j) + length * direction(i, j)
          residual(i, j) = residual(i, j) - length * image(i, j)
        end do
      end do
      last_square = square
      square = dot(residual, residual, n)
      if (square < 1d-8) exit
      !$acc parallel loop collapse(2)
      do j = 1, n
        do i = 1, n
          direction(i, j) = residual(i, j) + square / last_square * direction(i, j)
        end do
      end do
    end do
    !$acc end data
  end subroutine
end module

program warm_plate
  use plate_solver
  implicit none
  type(plate) :: p
  integer :: steps

  call set_up(p, 32)
  !$acc enter data copyin(p, p%heat, p%source)
  call solve(p, steps)
  !$acc exit data copyout(p%heat) delete(p%source)
  !$acc exit data delete(p)

  print '(a, i0)', 'steps: ', steps
  print '(a, f12.6)', 'warmest: ', maxval(p%heat)
end program
