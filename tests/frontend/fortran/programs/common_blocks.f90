! Each procedure divides the blocks in its own way.
program common_blocks
  real :: a(10), b(20), low(2), high(4)
  integer :: n, i, round
  common /state/ a, b, n
  common /table/ low, high
  !$acc declare create(/table/)
  a = 1; b = 2; n = 3; low = 4; high = 5
  !$acc update device(/table/)
  !$acc data copy(/state/)
  call scale
  !$acc serial
  n = n + nint(b(1))
  !$acc end serial
  !$acc end data
  print *, sum(a), sum(b), n

  !$acc enter data copyin(/state/)
  call scale
  call fetch
  print *, sum(a), sum(b), n

  !$acc enter data copyin(/state/)
  call scale
  !$acc exit data delete(n) copyout(a, b)
  print *, sum(a), sum(b), n

  ! The members may also be mapped apart.
  do round = 1, 3
    !$acc data copy(a, b, n) if(round == 2)
    !$acc parallel loop copy(/state/)
    do i = 1, 10
      a(i) = a(i) + b(i) + n
    end do
    !$acc end data
  end do
  print *, sum(a)
end program

subroutine scale
  real :: w(30), entries(6), inner
  integer :: m, i
  common /state/ w, m
  common /table/ entries
  !$acc declare create(/table/)
  !$acc routine(inner) seq
  !$acc parallel loop present(/state/)
  do i = 1, 30
    w(i) = w(i) * m + entries(3) + inner()
  end do
end subroutine

subroutine fetch
  integer :: words(31)
  common /state/ words
  !$acc exit data copyout(/state/)
end subroutine

real function inner()
  real :: first, rest(5)
  common /table/ first, rest
  !$acc routine seq
  inner = rest(1) + rest(2)
end function
