C     Old habits: implicit types, common blocks, shared loop ends, and
C     blanks that mean nothing.
! flags: -fdefault-real-8 -std=legacy -DLEVELS=6
      PROGRAM OLD
      INCLUDE 'openacc_lib.h'
      PARAMETER (N = 50, M = LEVELS)
      COMMON /GRID/ H, A(N, M), KOUNT                                   OLD00010
      COMMON /TABLE/ BIAS, W(3)
C$ACC DECLARE CREATE(/TABLE/)
      DIMENSION B(N, M)
      LOGICAL AWAY
      CHARACTER*140 TEXT
      SQ(X) = X*X + H
      H = 0.1
      BIAS = 0.5
      DO 5 I = 1, 3
    5 W(I) = I
C$ACC UPDATE DEVICE(/TABLE/)
      KOUNT = 0
*$    KOUNT = 1
      DO 10 J = 1, M
C$ACC PARALLEL LOOP
C$ACC+ COPY(A(1:N, J)) PRESENT_OR_COPY(B)
      DO 10 I = 1, N
        B(I, J) = 0
        A(I,
     1    J) = S Q(I*0.1) + WEIGH(MOD(I, 3) + 1)
        IF (MOD(I, 2) .EQ. 0) GOTO 10
  #if LEVELS > 4
        B(I, J) = J
  #else
        B(I, J) = -J
  #endif
   10 CONTINUE
c$acc serial copyout(AWAY, TEXT)
      TEXT = 'AB
     &
     &CD'
      AWAY = ACC_ON_DEVICE(ACC_DEVICE_NOT_HOST)
c$acc end serial
      IF (ABS(A(7, 2) - (0.49D0 + 0.1D0 + 2.5D0)) .GT. 1E-12) STOP 1
      IF (B(7, 2) .NE. 2 .OR. B(8, 6) .NE. 0 .OR. KOUNT .NE. 1) STOP 2
      IF (.NOT. AWAY .OR. ACC_IS_PRESENT(B)) STOP 3
      IF (INDEX(TEXT, 'CD') .NE. 125) STOP 4
      PRINT '(A)', 'PASS'
      END

      FUNCTION WEIGH(K)
C$ACC ROUTINE SEQ
      COMMON /TABLE/ BIAS, W(3)
C$ACC DECLARE CREATE(/TABLE/)
      WEIGH = W(K) + BIAS
      END
