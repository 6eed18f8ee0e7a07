! Windows that a GPU keeps in shared memory, at sizes that leave partial tiles.
program cached
  implicit none
  integer, parameter :: n = 2500, radius = 3
  real(8) :: signal(n), smooth(n), total
  real(8), allocatable :: image(:, :), edges(:, :)
  integer :: i, j, di, dj

  signal = [(mod(i * i, 23), i = 1, n)]
  smooth = 0
  total = 0
  !$acc parallel loop copyin(signal) copy(smooth) reduction(+:total)
  do i = 1 + radius, n - radius
    !$acc cache(signal(i - radius:i + radius))
    !$acc loop seq
    do di = -radius, radius
      smooth(i) = smooth(i) + signal(i + di) * (di + 5)
    end do
    if (i > 9) total = total + signal(i - 9) + signal(i + 1) * signal(1)
  end do

  allocate (image(-2:70, 0:44), edges(-2:70, 0:44))
  image = reshape([(mod(i * 7, 31), i = 1, size(image))], shape(image))
  edges = 0
  !$acc parallel loop collapse(2) copyin(image) copy(edges)
  do j = 1, 43
    do i = 0, 68
      !$acc cache(readonly:image(i - 2:i + 2, j - 1:j + 1))
      !$acc loop seq
      do dj = -1, 1
        edges(i, j) = edges(i, j) + image(i - 2, j + dj) - 2 * image(i + 2, j - dj) * dj
      end do
    end do
  end do
  print '(3f16.1)', total, sum(smooth * signal), sum(edges * image)
end program
