! The values and tests of `ieee_arithmetic` are gfortran's.
program main
  use, intrinsic :: ieee_arithmetic
  implicit none
  real(8) :: got(6), want(6)
  logical :: tests(4)
  got = 1
  !$acc serial copy(got) copyout(tests)
  got(1) = ieee_value(got(1), ieee_negative_inf)
  got(2) = ieee_value(1.0, ieee_positive_normal)
  got(3) = ieee_value(1d0, ieee_negative_denormal)
  got(4) = ieee_value(1d0, ieee_negative_zero)
  got(5) = ieee_copy_sign(3d0, got(4))
  got(6) = ieee_value(1d0, ieee_quiet_nan)
  tests = [ieee_is_normal(got(3)), ieee_is_negative(got(4)), ieee_unordered(got(6), 1d0), ieee_is_normal(got(4))]
  !$acc end serial
  want(:3) = [ieee_value(1d0, ieee_negative_inf), ieee_value(1d0, ieee_positive_normal), ieee_value(1d0, ieee_negative_denormal)]
  want(4:5) = [0, -3]
  if (any(got(:5) /= want(:5)) .or. .not. ieee_is_nan(got(6))) error stop 1
  if (any(tests .neqv. [.false., .true., .true., .true.])) error stop 2
  !$acc serial copy(got) copyout(tests)
  tests(:2) = [ieee_class(got(3)) == ieee_negative_denormal, ieee_class(got(6)) /= ieee_quiet_nan]
  tests(3:) = [ieee_class(got(1)) == ieee_negative_inf, ieee_support_nan(got(1))]
  got(:3) = [ieee_scalb(got(2), 2), ieee_logb(got(2)), ieee_rint(got(2)/12)]
  got(4:5) = [ieee_rem(got(1), 100d0), ieee_next_after(1d0, got(1))]
  !$acc end serial
  if (any(got(:5) /= [168d0, 5d0, 4d0, -32d0, nearest(1d0, 1d0)])) error stop 3
  if (any(tests .neqv. [.true., .false., .true., .true.])) error stop 4
  print '(a)', 'PASS'
end program
