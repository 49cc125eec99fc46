AC_INIT([ntap], [0.3.0])
AC_CONFIG_SRCDIR([compiler/cli/ntap.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects no-dist-gzip dist-xz tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

AC_CHECK_PROGS([BISON], [bison])
AS_IF([test -z "$BISON"], [AC_MSG_ERROR([bison is missing; './dev build' installs what is needed])])
AC_CHECK_PROGS([FLEX], [flex])
AS_IF([test -z "$FLEX"], [AC_MSG_ERROR([flex is missing; './dev build' installs what is needed])])

machine=$($CC -dumpmachine)
AS_CASE([$machine], [x86_64*], [NATIVE_ARCH=x86_64], [aarch64*], [NATIVE_ARCH=arm64],
	[AC_MSG_ERROR([ntap runs on x86_64 and arm64, not on $machine])])
AC_SUBST([NATIVE_ARCH])

AC_SUBST([RUNTIME_PACKAGES],
	['libbpf libdw libelf jansson zlib liblzma libutf8proc ncursesw libevent_extra libevent_core'])
PKG_CHECK_MODULES([RUNTIME], [libbpf >= 1.0 $RUNTIME_PACKAGES])
PKG_CHECK_MODULES([COMPILER], [libkmod >= 30 libzstd])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([without cmocka the unit tests cannot be built])])

AC_ARG_VAR([LLVM_CONFIG], [llvm-config of the LLVM and clang to embed])
AC_CHECK_PROGS([LLVM_CONFIG],
	[llvm-config-19 llvm-config-20 llvm-config-18 llvm-config-17 llvm-config-16 llvm-config-15 llvm-config-14 llvm-config])
AS_IF([! "$LLVM_CONFIG" --version >/dev/null 2>&1],
	[AC_MSG_ERROR([llvm-config is missing; install llvm-19-dev, or set LLVM_CONFIG])])
AC_SUBST([LLVM_INCLUDEDIR], [$("$LLVM_CONFIG" --includedir)])
AC_SUBST([LLVM_LIBDIR], [$("$LLVM_CONFIG" --libdir)])
AC_SUBST([LLVM_LIBS], [$("$LLVM_CONFIG" --libs)])
AS_IF([test ! -f "$LLVM_INCLUDEDIR/clang/Frontend/CompilerInstance.h" || test ! -e "$LLVM_LIBDIR/libclang-cpp.so"],
	[AC_MSG_ERROR([clang is missing from $LLVM_LIBDIR; install libclang-N-dev and libclang-cppN-dev])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS='-Wall -Wextra'
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
