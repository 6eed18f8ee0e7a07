! OpenMP offload as Fortran programs write it. A failed check prints its number.
module fields
  implicit none
  type :: field
    integer :: n
    real, allocatable :: u(:), v(:)
  end type
  type :: view
    integer, pointer :: p(:)
  end type
  type :: tally
    integer :: start = 4
  end type
  !$omp declare mapper(view :: w) map(w, w%p)
  integer :: scale = 3
  integer, allocatable :: weights(:)
  !$omp declare target(scale, weights)
contains
  integer function weighted(i)
    integer, intent(in) :: i
    !$omp declare target
    weighted = scale * weights(i)
  end function

  subroutine add_up(n, total)
    integer :: n, total, i
    type(tally) :: own
    !$omp declare target
    own%start = 0
    !$omp do reduction(+: total) private(own)
    do i = 1, n
      total = total + own%start
    end do
  end subroutine

  subroutine check(number, holds)
    integer, intent(in) :: number
    logical, intent(in) :: holds
    if (.not. holds) print '(a,i0)', 'check ', number
  end subroutine

  subroutine twice(a, n)
    integer :: n, a(n), i
    !$omp target teams distribute parallel do has_device_addr(a)
    do i = 1, n
      a(i) = 2 * a(i)
    end do
  end subroutine
end module

program tour
  use fields
  use iso_c_binding
  use omp_lib
  implicit none
  integer, parameter :: n = 40
  integer, target :: a(n), b(n, n)
  integer :: i, j, total, last, work(4), seen(0:3)
  integer, pointer :: column(:), raw(:)
  logical :: all_even
  type(field) :: f, g
  type(view) :: w
  type(c_ptr) :: memory
  integer, allocatable, target :: own(:)

  weights = [(i, i = 1, n)]
  !$omp target enter data map(to: weights)
  !$OMP TARGET TEAMS DISTRIBUTE &
  !$OMP& PARALLEL DO MAP(FROM: a)
  do i = 1, n
    a(i) = weighted(i)
  end do
  !$OMP END TARGET TEAMS DISTRIBUTE PARALLEL DO
  !$omp target exit data map(delete: weights)
  call check(1, a(n) == 120)

  ! Allocatable components come with their parent, or by hand.
  allocate(f%u(n), f%v(n), g%u(n))
  f%n = n; f%u = 1; g%u = 5
  !$omp target teams loop map(f)
  do i = 1, f%n
    f%v(i) = f%u(i) + i
  end do
  !$omp target enter data map(to: g)
  !$omp target enter data map(to: g%u)
  !$omp target
  g%u(2) = g%u(1) + 1
  !$omp end target
  !$omp target exit data map(from: g%u)
  call check(2, f%v(n) == 41 .and. g%u(2) == 6)
  !$omp target exit data map(delete: g)

  w%p => a
  !$omp target
  w%p(1) = -w%p(2)
  !$omp end target
  !$omp target data map(a) use_device_addr(a)
  call twice(a, n)
  !$omp end target data
  call check(3, a(1) == -12)

  total = 0; all_even = .true.
  !$omp target teams distribute parallel do private(work, column) lastprivate(last) &
  !$omp reduction(+: total) reduction(.and.: all_even) map(from: b)
  do j = 1, n
    column => b(:, j)
    do i = 1, 4
      work(i) = i * j
    end do
    column = sum(work)
    last = column(1)
    total = total + last
    all_even = all_even .and. mod(last, 2) == 0
  end do
  call check(4, total == 8200 .and. last == 400 .and. all_even)

  total = 0
  !$omp target map(total) map(from: seen)
  !$omp parallel num_threads(4) default(none) shared(a, seen, total) private(j)
  !$omp do
  do i = 1, n
    a(i) = i
  end do
  !$omp end do
  do j = 1, 2
    !$omp do reduction(+: total)
    do i = 1, n
      total = total + j * a(n + 1 - i)
    end do
  end do
  !$omp single
  total = total + 1
  !$omp end single
  seen(omp_get_thread_num()) = total + omp_get_num_threads()
  !$omp end parallel
  !$omp end target
  call check(5, all(seen == 2465))

  ! The host's own constructs stay the host compiler's, around target tasks.
  !$omp parallel do num_threads(2)
  do j = 1, 2
    !$omp target teams loop map(b(:, j)) depend(out: b(1, j)) nowait
    do i = 1, n
      b(i, j) = j
    end do
  end do
  !$omp end parallel do
  call check(6, sum(b(:, :2)) == 3 * n)

  memory = omp_target_alloc(int(4 * n, c_size_t), 0)
  !$omp target is_device_ptr(memory) map(from: last)
  block
    call c_f_pointer(memory, raw, [n])
    raw = 2
    last = sum(raw)
  end block
  call omp_target_free(memory, 0)
  call check(7, last == 2 * n)

  total = 0
  !$omp target map(total)
  !$omp begin metadirective when(device={arch("nvptx")}: parallel num_threads(4)) default(simd)
  call add_up(10, total)
  !$omp end metadirective
  !$omp end target
  call check(8, total == 40)

  last = 0
  total = 0
  !$omp target teams distribute parallel do map(last) private(j) reduction(+: total)
  do i = 1, n
    !$omp atomic compare capture
    j = last
    if (last == 0) last = i
    !$omp end atomic
    if (j == 0) total = total + i
  end do
  call check(9, last > 0 .and. total == last)

  allocate (own(n), source=1)
  memory = c_loc(own)
  !$omp target data map(own) use_device_ptr(memory)
  !$omp target is_device_ptr(memory)
  call c_f_pointer(memory, raw, [n])
  raw = raw + 4
  !$omp end target
  call check(10, .not. c_associated(memory, c_loc(own)))
  !$omp end target data
  call check(11, all(own == 5) .and. c_associated(memory, c_loc(own)))
  print '(a)', 'done'
end program
