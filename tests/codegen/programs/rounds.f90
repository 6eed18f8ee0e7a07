! Sequential loops in `kernels` whose nests are large enough for the host to launch them in every round.
program rounds
  implicit none
  integer, parameter :: n = 70000
  real(8) :: a(n), b(n), history(6), total, carried
  integer :: i, step, sweep, steps, call

  a = [(mod(i, 17), i = 1, n)]
  b = 0
  carried = 1
  do call = 1, 12
    steps = 2 + call / 12
    call relax()
  end do
  ! The device's own count is the one that holds.
  !$acc data copyin(steps)
  !$acc serial present(steps)
  steps = 1
  !$acc end serial
  call relax()
  !$acc serial present(steps)
  steps = 6
  !$acc end serial
  !$acc kernels
  history(1:steps) = history(steps:1:-1)
  sweep = int(history(6)) / 1000 + 2
  !$acc end kernels
  !$acc end data
  block
    integer :: sized(sweep)
    print *, size(sized), history(6)
  end block
  print '(4es22.12)', sum(a), sum(b), sum(history(1:3)), carried
contains
  subroutine relax()
    !$acc kernels
    history = 0
    do step = 2 * steps, 1, -2
      total = 0
      do i = 2, n - 1
        b(i) = (a(i - 1) + a(i + 1)) / 2 + step
        total = total + b(i)
      end do
      carried = carried / 2 + aint(total / n)
      history(step / 2) = carried
      do sweep = 0, 1
        do i = 1, n
          a(i) = (a(i) + b(i)) / 2 - sweep * step
        end do
      end do
    end do
    !$acc end kernels
  end subroutine
end program
