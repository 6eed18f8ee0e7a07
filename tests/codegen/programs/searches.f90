! A search gives the host the indices at which it stopped.
program searches
  implicit none
  integer :: a(20, 20), i, j, round
  a = reshape([(i, i = 1, 400)], shape(a))
  !$acc kernels
  columns: do j = 1, 20
    do i = 1, 20
      if (a(i, j) > 133) exit columns
    end do
  end do columns
  !$acc end kernels
  print *, i, j

  !$acc kernels
  do round = 1, 30
    a = a + 2
    if (a(1, 1) > 10) exit
  end do
  !$acc end kernels
  print *, round, sum(a)
end program
