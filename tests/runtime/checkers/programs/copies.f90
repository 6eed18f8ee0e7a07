! Copies, input and intrinsics, each where it is a fault and where it is none.
module steps
  implicit none
  type field
    character(8) :: name
    real, allocatable :: values(:)
  end type
contains
  subroutine change(a)
    real :: a(:)
    integer :: i
    !$acc parallel loop present(a)
    do i = 1, size(a)
      a(i) = a(i) + i
    end do
  end subroutine
  subroutine clear(a)
    real, intent(out) :: a(6)
    a = 0
  end subroutine
  subroutine show(a)
    real, intent(in) :: a(3)
    print *, a(2) + 1
  end subroutine
  subroutine shifted
    real :: u(4,3), v(4,3), w(3,4), layers(4,2,3)
    integer :: i
    !$acc parallel loop copyout(u)
    do i = 2, 3
      u(i,1:2) = i
    end do
    v = cshift(u, -1)
    print *, v(3:4,1:2)
    v = cshift(u, [0, 1, -4, 0], 2)
    print *, v(2,1), v(2,3), v(3,2:3)
    v = eoshift(u, 2_8, dim=1)
    print *, v(1,1:2), v(3:4,:)
    v = eoshift(u, [3, -1, 1, -7], 0.5, 2)
    print *, v(1,:), v(2,:), v(3,1), v(3,3), v(4,:)
    layers = spread(u, 2, 2)
    w = transpose(u)
    print *, layers(2:3,:,1:2), w(1:2,2:3)
    v = cshift(u, 5) ! expect: uninitialized-read u u(4,2)
    print *, v(3,2)
    v = eoshift(u, [0, 1, 0, 0], dim=2) ! expect: uninitialized-read u u(2,3)
    print *, v(2,2)
    layers = spread(u, 2, 2) ! expect: uninitialized-read u u(3,3)
    print *, layers(3,2,3)
    print *, eoshift([1., 2.], 1, u(1,1)) ! expect: uninitialized-read u u(1,1)
  end subroutine
end module

program copies
  use steps
  implicit none
  type(field) :: u, clone
  real :: a(6), grid(6,6), shaped(2,3)
  integer :: length, place(1), i
  logical :: wet(6)
  character(40) :: text
  namelist /start/ a
  a = 0
  !$acc enter data copyin(a)
  call change(a)
  inquire(iolength=length) a
  shaped = reshape(a, [2, 3])
  call clear(a)
  print *, a
  !$acc update device(a)
  call change(a)
  text = '&start a = 6*0 /'
  read(text, nml=start)
  print *, a
  a = 0
  !$acc update device(a)
  call change(a(3:))
  wet = [(i < 3, i = 1, 6)]
  print *, pack(a, wet), maxloc(a, mask=wet)
  print *, pack(a, .not. wet) ! expect: stale-host-read a a(3)
  place = findloc(a, 4.0) ! expect: stale-host-read a a(3)
  write(*, nml=start) ! expect: stale-host-read a a(3)
  text = '5 6 /'
  read(text, *) a
  !$acc update device(a(1:2))
  call change(a)
  !$acc exit data delete(a)

  u = field('wind', [(0.0, i = 1, 20)])
  !$acc data copyin(u%values)
  call change(u%values)
  clone = u
  clone%values = 0.5
  print *, clone%name, sum(clone%values), place
  !$acc end data

  grid = 0
  !$acc data copyin(grid)
  call change(grid(:,2))
  call clear(grid(1,:))
  print *, grid(1,:)
  call show(grid(2,1:3)) ! expect: stale-host-read grid grid(2,2)
  !$acc end data
  call shifted
end program
