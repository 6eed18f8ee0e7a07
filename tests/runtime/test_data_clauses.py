"""Sections, pointers and memory modes, against serial runs."""

import pytest

C_POINTERS = """
#include <stdio.h>
#include <stdlib.h>
struct grid { int n; double *u; };
void shift(int n, double *to, double *from) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) to[2 * i] = from[2 * i] + 1;
}
int main(void) {
  int n = 6;
  double **rows = malloc(n * sizeof *rows), flat[6][8] = {{0}}, sum = 0;
  for (int i = 0; i < n; i++) rows[i] = calloc(8, sizeof **rows);
#pragma acc enter data copyin(rows[0:n][0:8])
#pragma acc parallel loop collapse(2) present(rows) copy(flat[1:4][2:3])
  for (int i = 1; i < 5; i++)
    for (int j = 2; j < 5; j++) flat[i][j] = rows[i][j] = 10 * i + j;
#pragma acc update self(rows[1:4][2:3])
#pragma acc exit data delete(rows[0:n][0:8])
  printf("%g %g %g\\n", rows[4][4], flat[4][4], flat[2][7]);

  shift(3, rows[2], rows[2] + 1);
  printf("%g %g\\n", rows[2][2], rows[2][3]);

  struct grid *g = malloc(sizeof *g);
  *g = (struct grid){4, rows[3]};
  double *first = rows[3] + 2, *end = rows[3] + 4;
#pragma acc data copy(g->u[0:4], g[0:1])
  {
#pragma acc parallel loop
    for (int i = 0; i < 4; i++) g->u[i] += g->n;
#pragma acc serial copy(sum)
    for (double *p = first; p != end; p++) sum += *p;
  }
  printf("%g %g %d\\n", sum, g->u[3], g->u == rows[3]);
}
"""

FORTRAN_VIEWS = """
module fields
  real, allocatable :: table(:)
  !$acc declare create(table)
contains
  real function look_up(i)
    !$acc routine seq
    look_up = table(i)
  end
  subroutine add(to, from)
    real :: to(:), from(:)
    !$acc parallel loop
    do i = 1, size(to)
      to(i) = to(i) + from(i) + look_up(i)
    end do
  end
end
use fields
real :: a(5, 4), empty(0)
a = reshape([(i, i = 1, 20)], [5, 4])
do k = 4, 5
  if (k == 4) allocate(table(k))
  table = [(k, i = 1, k)]
  !$acc update device(table)
  call add(a(1, :), a(3, 4:1:-1))
  deallocate(table)
end do
!$acc enter data copyin(a, empty)
a(2:3, 2:3) = 0
!$acc update device(a(2:3, 2:3))
!$acc exit data copyout(a, empty)
call times(a, 3)
print *, a
end
subroutine times(a, factor)
  real :: a(20)
  integer :: factor
  !$acc kernels copy(a, factor)
  a = factor * a
  !$acc end kernels
end
"""

DEEP = """
type leaf
  real, allocatable :: v(:)
end type
type tree
  type(leaf), allocatable :: leaves(:)
end type
type(tree) :: t
allocate(t%leaves(2))
t%leaves(1)%v = [1, 2]
t%leaves(2)%v = [3, 4, 5]
!$acc enter data copyin(t)
t%leaves(2)%v(1) = 30
!$acc update device(t)
!$acc serial present(t)
t%leaves(1)%v(2) = sum(t%leaves(2)%v)
!$acc end serial
!$acc exit data copyout(t)
print *, t%leaves(1)%v
end
"""

LIST = """
#include <stdio.h>
#include <stdlib.h>
struct node { struct node *next; int value; };
int main(void) {
  struct node *head = NULL, local = {NULL, 100};
  for (int i = 1; i <= 4; i++) {
    struct node *made = malloc(i == 3 ? 1 << 26 : sizeof *made);
    *made = (struct node){head ? head : LAST, i};
    head = made;
  }
  int sum = 0;
#pragma acc serial copy(sum) present(head[0:1])
  for (struct node *at = head; at; at = at->next) sum += at->value++;
  printf("%d %d\\n", sum, head->value);
}
"""


def test_c_pointers(matches_serial):
    matches_serial(C_POINTERS)


def test_fortran_views_and_declared_allocatables(matches_serial):
    report = matches_serial(FORTRAN_VIEWS, ".f90")
    assert ("a", 16) in [(transfer.variable, transfer.bytes) for transfer in report.transfers]


def test_deep_copy(matches_serial):
    matches_serial(DEEP, ".f90", options=("-gpu=deepcopy",))


@pytest.mark.parametrize(("mode", "last"), [("managed", "NULL"), ("unified", "&local")])
def test_shared_memory_needs_no_clauses(matches_serial, mode, last):
    report = matches_serial(LIST, options=(f"-gpu=mem:{mode}", f"-DLAST={last}"))
    assert "head" not in [transfer.variable for transfer in report.transfers]


def test_a_linked_allocatable_is_brought_by_data_clauses(matches_serial):
    program = """
    module tables
      real, allocatable :: table(:)
      !$acc declare link(table)
    contains
      real function entry(i)
        !$acc routine seq
        entry = table(i)
      end function
    end module
    use tables
    allocate(table(3))
    do round = 1, 2
      table = round
      !$acc serial copyin(table) copyout(x)
      x = table(1) + entry(2)
      !$acc end serial
      print *, x
    end do
    deallocate(table)
    end
    """
    matches_serial(program, ".f90")


def test_a_kernel_gets_the_piece_that_it_uses(matches_serial):
    program = """
    integer :: a(20), n = 10
    a = 1
    !$acc data copy(a(1:n))
    !$acc data copy(a(n+1:2*n))
    !$acc parallel loop
    do i = n + 1, 2 * n
      a(i) = a(i) + i
    end do
    !$acc kernels
    a(1:n) = 3 * a(1:n)
    !$acc end kernels
    !$acc end data
    !$acc end data
    print *, a
    end
    """
    matches_serial(program, ".f90")
