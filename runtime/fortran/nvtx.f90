! NVHPC's module for marking ranges. There is no profiler to record them.
! The procedures are external, so that their symbols cannot clash with those of a program's own `nvtx`.
module nvtx
  implicit none
  interface nvtxStartRange
    subroutine acc_emulate_start_range(name, id)
      character(*), intent(in) :: name
      integer, intent(in), optional :: id
    end subroutine
  end interface
  interface nvtxRangePush
    procedure acc_emulate_start_range
  end interface
  interface nvtxEndRange
    subroutine acc_emulate_end_range()
    end subroutine
  end interface
  interface nvtxRangePop
    procedure acc_emulate_end_range
  end interface
end module

subroutine acc_emulate_start_range(name, id)
  character(*), intent(in) :: name
  integer, intent(in), optional :: id
end subroutine

subroutine acc_emulate_end_range()
end subroutine
