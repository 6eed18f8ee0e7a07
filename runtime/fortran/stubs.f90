! The calls that stand in for directives in Fortran host code. `runtime/native/entry/fortran_stubs.c` implements them.
!
! All are pure, so that they may stand in any procedure. Those that take a variable are not bind(C):
! they receive gfortran's own descriptor. Intrinsics get new names, since users have variables called SIZE.
module acc_emulate_intrinsics
  implicit none
  intrinsic :: allocated, associated, lbound, max, present, size
end module acc_emulate_intrinsics

module acc_emulate_stubs
  use acc_emulate_intrinsics, only: acc_emulate_allocated => allocated, acc_emulate_associated => associated, &
    acc_emulate_lbound => lbound, acc_emulate_max => max, acc_emulate_present => present, acc_emulate_size => size
  use, intrinsic :: iso_c_binding, only: acc_emulate_c_ptr => c_ptr, acc_emulate_c_f_pointer => c_f_pointer
  implicit none

  interface
    ! An integer or a logical of any kind.
    pure subroutine acc_emulate_push_value(value)
      type(*), dimension(..), intent(in) :: value
    end subroutine

    pure logical(4) function acc_emulate_is_true(value)
      type(*), dimension(..), intent(in) :: value
    end function

    ! Without `target`, the optimiser would take it that the runtime never writes to the variable.
    pure subroutine acc_emulate_push_variable(variable, assumed_size)
      type(*), dimension(..), intent(in), target :: variable
      logical(1), intent(in), optional :: assumed_size
    end subroutine

    ! The same for what `type(*)` refuses: polymorphic variables, and types with bound or final procedures.
    pure subroutine acc_emulate_push_object(variable, assumed_size)
      class(*), dimension(..), intent(in), target :: variable
      logical(1), intent(in), optional :: assumed_size
    end subroutine

    ! The tag of a polymorphic variable's dynamic type, as an integer variable.
    pure subroutine acc_emulate_push_type(variable)
      class(*), dimension(..), intent(in), target :: variable
    end subroutine

    ! An absent optional, an unallocated allocatable or a disassociated pointer.
    pure subroutine acc_emulate_push_nothing(rank, element_size)
      integer(8), value :: rank, element_size
    end subroutine

    ! An array that gfortran would pack, by the addresses of its first element and of the next along each dimension.
    pure subroutine acc_emulate_push_in_place(rank, element_size, extents, addresses)
      import :: acc_emulate_c_ptr
      integer(8), value :: rank, element_size
      integer(8), intent(in) :: extents(*)
      type(acc_emulate_c_ptr), intent(in) :: addresses(*)
    end subroutine

    ! The next variable pushed is a component, whose pointer or descriptor lies at this offset in its parent.
    pure subroutine acc_emulate_hold_in_variable(parent, offset)
      type(*), dimension(..), intent(in), target :: parent
      integer(8), value :: offset
    end subroutine

    pure subroutine acc_emulate_hold_in_object(parent, offset)
      class(*), dimension(..), intent(in), target :: parent
      integer(8), value :: offset
    end subroutine

    ! Of each element of the next array pushed, only one component is meant.
    pure subroutine acc_emulate_select_component(offset, size)
      integer(8), value :: offset, size
    end subroutine

    ! Of the next array pushed, for each dimension in turn.
    pure subroutine acc_emulate_lower_bound(lower)
      integer(8), value :: lower
    end subroutine

    ! The next variable pushed is a string, to be described as an array of single characters.
    pure subroutine acc_emulate_spell_out()
    end subroutine

    pure subroutine acc_emulate_run(unit, site, operands)
      integer(8), value :: unit, site, operands
    end subroutine

    ! Whether the compute construct just run leaves its work to the host.
    pure logical(4) function acc_emulate_on_host()
    end function

    pure subroutine acc_emulate_expect_dependences() bind(c)
    end subroutine

    pure subroutine acc_emulate_skip(unit, site)
      integer(8), value :: unit, site
    end subroutine

    pure subroutine acc_emulate_end(unit, site)
      integer(8), value :: unit, site
    end subroutine

    ! In `host_data`: the device address of its n-th variable, counted from 0.
    function acc_emulate_device_address(n)
      import :: acc_emulate_c_ptr
      integer(8), value :: n
      type(acc_emulate_c_ptr) :: acc_emulate_device_address
    end function

    ! In `host_data` whose condition is false.
    function acc_emulate_variable_address(variable)
      import :: acc_emulate_c_ptr
      type(*), dimension(..), intent(in), target :: variable
      type(acc_emulate_c_ptr) :: acc_emulate_variable_address
    end function

    function acc_emulate_object_address(variable)
      import :: acc_emulate_c_ptr
      class(*), dimension(..), intent(in), target :: variable
      type(acc_emulate_c_ptr) :: acc_emulate_object_address
    end function
  end interface
end module acc_emulate_stubs
