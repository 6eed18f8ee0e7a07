"""Programs whose right output is stated, since gfortran's is wrong or they need a device."""

import pytest


@pytest.fixture
def words_of(emulate):
    def words_of(program, **fields):
        report = emulate(program, ".f90", **fields)
        assert report.status == "ok" and not report.findings, (report.findings, report.stderr)
        return report.stdout.split()

    return words_of


def test_overlap_through_targets_and_a_norm_that_would_underflow(words_of):
    program = """
type window
  integer, pointer :: p(:)
end type
type(window) :: views(2)
integer, target :: a(4)
real(8) :: small(2) = [3d-200, 4d-200]
!$acc serial create(a, views)
a = [1, 2, 3, 4]; call shift(a(2:), a(:3)); print '(4i1)', a
a = [1, 2, 3, 4]; a(2:) = head(a); print '(4i1)', a
a = [1, 2, 3, 4]; views(1)%p => a(2:); views(2)%p => a(:3); views(1)%p = views(2)%p; print '(4i1)', a
print '(f3.1)', norm2(small) * 1d200
!$acc end serial
contains
  subroutine shift(to, from)
    integer, target :: to(:), from(:)
    to = from
  end subroutine
  function head(x)
    integer, target :: x(:)
    integer, pointer :: head(:)
    head => x(:3)
  end function
end
"""
    assert words_of(program) == ["1123", "1123", "1123", "5.0"]


def test_device_copies_follow_every_way_to_allocate_and_keep_their_strides(words_of):
    program = """
module store
  integer, allocatable :: kept(:), spare(:)
  !$acc declare create(kept, spare)
contains
  subroutine count_up(part)
    integer :: part(:)
    !$acc host_data use_device(part)
    call fill(part)
    !$acc end host_data
  end subroutine
  subroutine fill(on_device)
    integer :: on_device(:), i
    !$acc parallel loop deviceptr(on_device)
    do i = 1, size(on_device); on_device(i) = i; end do
  end subroutine
end module
use store
integer :: a(6) = 0
integer, allocatable :: b(:)
type pair; integer :: first = 0, second = 0; end type
type(pair), target :: pairs(2)
integer, pointer :: seconds(:)
seconds => pairs%second
!$acc data copy(a, pairs)
call count_up(a(::2))
!$acc host_data use_device(seconds)
call fill(seconds)
!$acc end host_data
!$acc end data
!$acc kernels
b = 2 * a(:3)
!$acc end kernels
kept = [1, 2]; kept = [1, 2, 3]
call move_alloc(kept, spare)
!$acc update device(spare)
!$acc serial present(spare)
print '(16i1)', a, b, spare, pairs
!$acc end serial
end
"""
    assert words_of(program) == ["1020302041230102"]


def test_an_override_in_a_later_file_is_called(words_of):
    shapes = """
module shapes
  type shape
  contains
    procedure :: corners
  end type
contains
  integer function corners(self)
    !$acc routine seq
    class(shape) :: self
    corners = 0
  end function
  subroutine show(self)
    class(shape) :: self
    !$acc serial copyin(self)
    print *, self%corners()
    !$acc end serial
  end subroutine
end module
"""
    squares = """
module squares
  use shapes
  type, extends(shape) :: square
  contains
    procedure :: corners => four
  end type
contains
  integer function four(self)
    !$acc routine seq
    class(square) :: self
    four = 4
  end function
end module
use squares
call show(shape()); call show(square())
end
"""
    assert words_of({"shapes.f90": shapes, "main.f90": squares}) == ["0", "4"]


def test_a_second_underscore_leaves_the_stubs_in_reach(matches_serial):
    program = "use openacc\n!$acc serial copyout(i)\ni = 3\n!$acc end serial\nprint *, i\nend\n"
    report = matches_serial(
        program.replace("use openacc", "!@acc use openacc"), ".f90", options=["-Msecond_underscore"]
    )
    assert report.kernels


def test_what_device_code_would_get_wrong_is_refused_at_its_line(translate_text):
    program = """
module m
  type node
    integer, pointer :: p => first  ! here
  end type
  integer, target :: first
contains
  subroutine s(order, word)
    integer, allocatable :: order(:)
    character(*) :: word
    character(9) :: words(2)
    character(kind=4) :: wide  ! here
    character(:), pointer :: view
    intrinsic sin
    !$acc serial
    print *, reshape([1, 2, 3, 4], [2, 2], order=order)  ! here
    words = spread(word, 1, 2) // 'x'  ! here
    i = 'abcd'  ! here
    print *, wide
    print *, other_door()  ! here
    block; character(2), pointer :: two; call resize(two); end block
    call apply(sin)  ! here
    block; type(node) :: n; print *, n%p; end block
    !$acc end serial
    !$acc serial  ! here
    view => word
    !$acc end serial
  end subroutine
  subroutine resize(text)  ! here
    character(:), pointer :: text
  end subroutine
  function door()
    entry other_door()
  end function
end module
"""
    lines = {number for number, line in enumerate(program.splitlines(), 1) if line.endswith("! here")}
    assert {finding.span.line for finding in translate_text(program, ".f90").unit.findings} == lines


def test_device_code_moves_allocations_and_allocates_private_copies(words_of):
    program = """
module lists
contains
  subroutine widen(list)
    integer, allocatable :: list(:), wider(:)
    allocate(wider(0:size(list)), source=7)
    wider(1:) = list
    call move_alloc(wider, list)
  end subroutine
  subroutine swap(from, to)
    integer :: from(:), to(:)
    to(1) = from(2); to(2) = from(1)
  end subroutine
end module
use lists
integer, allocatable :: list(:)
integer :: sums(2)
!$acc parallel loop private(list)
do i = 1, 2
  list = [(j, j = 1, i)]
  call widen(list)
  sums(i) = sum(list) + lbound(list, 1)
end do
!$acc serial
call swap(sums([1, 2]), sums)
!$acc end serial
print *, sums
end
"""
    assert words_of(program) == ["10", "8"]


def test_a_copy_of_a_polymorphic_object_has_its_dynamic_type(words_of):
    program = """
module bodies
  type body; integer :: mass = 1; end type
  type, extends(body) :: ion; integer :: charge = 2; end type
contains
  subroutine copy(one, several)
    class(body) :: one, several(:)
    class(body), allocatable :: twin, twins(:)
    allocate(twin, source=one)
    call show(twin)
    twin = several(2)
    call show(twin)
    twins = several
    call show(twins(2))
    print *, storage_size(twin), sizeof(one), same_type_as(one, twin)
  end subroutine
  subroutine show(it)
    class(body) :: it
    select type (it)
    type is (ion); print *, it%mass, it%charge
    end select
  end subroutine
end module
use bodies
type(ion) :: ions(2) = [ion(3, 4), ion(5, 6)]
!$acc serial
call copy(ions(1), ions)
!$acc end serial
end
"""
    assert words_of(program) == ["3", "4", "5", "6", "5", "6", "64", "8", "T"]


@pytest.mark.cpu_only
def test_a_component_of_an_element_chooses_a_binding_by_its_dynamic_type(words_of):
    laws = """
module laws
  type law; contains; procedure :: flux; end type
  type cell; class(law), pointer :: model, models(:); end type
contains
  integer function flux(self)
    !$acc routine seq
    class(law) :: self
    flux = 5 .and. (5 .eqv. -5) .and. .true.
  end function
  integer function both(one)
    !$acc routine seq
    type(cell) :: one
    both = 10 * one%model%flux() + one%models(2)%flux()
  end function
end module
"""
    main = """
module later
  use laws
  type, extends(law) :: other; integer :: value = 7; contains; procedure :: flux => other_flux; end type
contains
  integer function other_flux(self)
    !$acc routine seq
    class(other) :: self
    other_flux = self%value
  end function
end module
use later
type(cell) :: cells(2)
allocate(law :: cells(1)%model, cells(2)%models(2))
allocate(other :: cells(2)%model, cells(1)%models(2))
!$acc serial
print *, both(cells(1)), both(cells(2)), cells(2)%model%flux()
!$acc end serial
end
"""
    files = {"laws.f90": laws, "main.f90": main}
    assert words_of(files, options=["-gpu=deepcopy"]) == ["17", "71", "7"]


def test_an_object_in_parentheses_keeps_its_components_and_its_dynamic_type(words_of):
    program = """
module pairs
  type pair; integer :: first = 1; end type
  type, extends(pair) :: list; integer, allocatable :: rest(:); end type
contains
  subroutine swap(from, to)
    class(pair) :: from(:), to(:)
    select type (from)
    type is (list)
      select type (to)
      type is (list); to(1)%rest = from(2)%rest; to(2)%rest = from(1)%rest
      end select
    end select
  end subroutine
  subroutine swap_in_place(both)
    class(pair) :: both(:)
    call swap((both), both)
  end subroutine
  subroutine work
    type(list) :: one, two(2)
    one%rest = [3]
    two = one
    associate (old => (one))
      one%rest(1) = 4
      print *, old%rest
    end associate
    two(2) = one
    two = two(2:1:-1)
    print *, two(1)%rest, two(2)%rest
    call swap_in_place(two)
    print *, two(1)%rest, two(2)%rest
  end subroutine
end module
use pairs
!$acc serial
call work
!$acc end serial
end
"""
    assert words_of(program) == ["3", "4", "3", "3", "4"]


def test_a_loop_may_end_at_the_largest_value_of_its_index(words_of):
    program = """
integer(1) :: small, last = 127
integer :: trips(2) = 0
!$acc serial
do i = huge(i) - 10, huge(i), 2; trips(1) = trips(1) + 1; end do
do small = 1, last, 2; trips(2) = trips(2) + 1; end do
!$acc end serial
print *, trips
end
"""
    assert words_of(program, timeout=20) == ["6", "64"]


def test_views_reach_the_whole_array_and_callees_change_saved_locals(emulate):
    program = """
module counters
contains
  subroutine bump(counts)
    integer :: counts(:)
    counts = counts + 1
  end subroutine
  integer function tripled(seed)
    integer, intent(inout) :: seed
    seed = 3 * seed; tripled = seed
  end function
  integer function next()
    integer :: counts(2) = [1, 2], seed = 1
    call bump(counts); next = 100 * counts(1) + tripled(seed)
  end function
end module
use counters
use iso_c_binding
type cell
  integer :: x, v(2)
end type
type(cell), target :: aimed(3), passed(3)
integer, target :: located(3)
integer, pointer :: p(:), q(:)
integer :: drawn(2)
aimed = cell(1, 2); passed = aimed; located = 0
!$acc serial
p => aimed%x; p = [4, 5, 6]; call bump(passed%v(2))
call c_f_pointer(c_loc(located(1)), q, [3]); q = 7
drawn(1) = next(); drawn(2) = next()
!$acc end serial
print '(3(3i1, 1x), 2i4)', aimed%x, passed%v(2), located, drawn
end
"""
    report = emulate(program, ".f90")
    assert report.stdout.split() == ["456", "333", "777", "203", "309"]
    assert {finding.code for finding in report.findings} == {"nonportable"}


def test_arrays_with_gaps_as_associate_names_and_in_reductions(words_of):
    program = """
type cell
  integer :: x, v(2)
end type
type(cell), target :: cells(3)
integer, pointer :: p(:), q(:)
integer :: table(2, 3)
cells = cell(1, 2); table = 0
associate (x => cells%x, backwards => cells(3:1:-1)%v(2))
  !$acc parallel loop
  do i = 1, 3; x(i) = 3 + i; backwards(i) = i; end do
end associate
p => cells%v(1); q => p
!$acc kernels
q = 7
!$acc end kernels
call tally(table(2, 3:1:-1))
print '(3(3i1, 1x), 6i1)', cells%x, cells%v(1), cells%v(2), table
contains
  subroutine tally(bins)
    integer :: bins(:), k
    !$acc parallel loop reduction(+:bins)
    do k = 1, 7; bins(min(k, 3)) = bins(min(k, 3)) + 1; end do
  end subroutine
end
"""
    assert words_of(program) == ["456", "777", "321", "050101"]
