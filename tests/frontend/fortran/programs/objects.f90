! Dynamic types, and what happens to an `intent(out)` dummy on entry.
module bodies
  implicit none
  integer :: returned = 0
  !$acc declare copyin(returned)
  type body
    integer :: mass = 1
  contains
    procedure :: weight, plus, twice
    generic :: operator(+) => plus
  end type
  type, extends(body) :: ion
    integer :: charge = -1
  contains
    procedure :: weight => ion_weight, plus => ion_plus, twice => ion_twice
  end type
  type lease
    integer :: amount = 0
  contains
    final :: give_back
  end type
  type, extends(lease) :: long_lease
    type(lease) :: deposit
  end type
  type system
    class(body), allocatable :: model
  end type
contains
  integer function weight(self); class(body), intent(in) :: self; weight = self%mass; end
  integer function ion_weight(self); class(ion), intent(in) :: self; ion_weight = 100 * self%charge; end
  integer function plus(self, n); class(body), intent(in) :: self; integer, intent(in) :: n; plus = n; end
  integer function ion_plus(self, n); class(ion), intent(in) :: self; integer, intent(in) :: n; ion_plus = -n; end
  function twice(self); class(body), intent(in) :: self; integer :: twice(2); twice = self%mass; end
  function ion_twice(self) result(r); class(ion), intent(in) :: self; integer :: r(2); r = self%charge; end
  subroutine give_back(self)
    type(lease), intent(inout) :: self
    returned = 10 * returned + self%amount
  end subroutine
  subroutine renew(self, spare)
    type(long_lease), intent(out) :: self
    type(body), intent(out), optional :: spare
  end subroutine
  subroutine reset(one, many)
    class(body), intent(out) :: one, many(:)
  end subroutine
  integer function corner(group)
    class(body), intent(in) :: group(4)
    corner = group(4)%mass + group(3)%weight()
  end function
  subroutine aim(p, at)
    class(body), pointer :: p
    type(ion), target :: at
    p => at
  end subroutine
  subroutine pointers(one)
    type(ion), target :: one
    type(body), target :: plain
    class(body), pointer :: p
    class(body), allocatable :: own
    type(lease), pointer :: rented
    p => plain; print *, p%weight()
    call aim(p, one); print *, p%weight(), p + 1, p%twice()
    allocate(own, source=one); print *, own%weight()
    allocate(rented); rented%amount = 9; deallocate(rented)
  end subroutine
  subroutine scopes()
    integer :: n, before
    type(lease) :: outer
    class(lease), allocatable :: any_kind, moved
    outer%amount = 7
    do n = 1, 5
      before = returned
      block
        type(lease) :: inner
        returned = before  ! some releases of gfortran 13 finalize it on entry too
        inner%amount = n
        if (n == 1) cycle
        if (n == 3) exit
      end block
    end do
    before = returned
    allocate(long_lease :: any_kind)
    returned = before
    call move_alloc(any_kind, moved); print *, same_type_as(any_kind, outer), same_type_as(moved, outer)
    deallocate(moved); print *, same_type_as(moved, outer)
  end subroutine
  subroutine reverse_lists()
    type list
      integer, allocatable :: items(:)
    end type
    type(list) :: lists(3)
    integer :: i
    do i = 1, 3; lists(i)%items = [i, i]; end do
    forall (i = 1:3) lists(i) = lists(4 - i)
    print *, (lists(i)%items, i = 1, 3)
  end subroutine
  subroutine ask(whole, maybe, list)
    type(system) :: whole
    class(body), optional :: maybe
    integer, allocatable, optional :: list(:)
    !$acc serial copyin(whole, whole%model)
    print *, whole%model%weight(), present(list), weight_or_zero(maybe)
    !$acc end serial
  end subroutine
  integer function weight_or_zero(maybe)
    class(body), optional :: maybe
    weight_or_zero = 0
    if (present(maybe)) weight_or_zero = maybe%weight()
  end function
end module

program objects
  use bodies
  implicit none
  type, extends(ion) :: local_ion
  end type
  type(ion) :: ions(8), one
  type(local_ion) :: mine
  type(body) :: spare
  type(long_lease) :: held
  type(system) :: whole
  integer, allocatable :: list(:)
  integer :: i
  ions = [(ion(i, 10 * i), i = 1, 8)]; one = ion(5, 6); spare%mass = 7
  held%amount = 3; held%deposit%amount = 4
  !$acc serial
  print *, corner(ions), corner(ions(::2))
  call pointers(one)
  call reset(one, ions(2:3)); print *, one, ions(:4)
  call renew(held); held%amount = 1; held%deposit%amount = 2; call renew(held, spare); print *, returned, spare
  returned = 0; call scopes(); print *, returned
  call reverse_lists()
  !$acc end serial
  allocate(whole%model, source=ion(2, 3))
  call ask(whole); call ask(whole, mine, list)
end program
