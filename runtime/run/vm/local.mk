libruntime_a_SOURCES += \
	runtime/run/vm/access.c \
	runtime/run/vm/arithmetic.c runtime/run/vm/arithmetic.h \
	runtime/run/vm/array.c runtime/run/vm/array.h \
	runtime/run/vm/chart.c \
	runtime/run/vm/derivation.c runtime/run/vm/derivation.h \
	runtime/run/vm/direct_array.c runtime/run/vm/direct_array.h \
	runtime/run/vm/file_natives.c \
	runtime/run/vm/findings.c \
	runtime/run/vm/format.c runtime/run/vm/format.h \
	runtime/run/vm/globals.c runtime/run/vm/globals.h \
	runtime/run/vm/machine.h \
	runtime/run/vm/natives.c \
	runtime/run/vm/output.c runtime/run/vm/output.h \
	runtime/run/vm/peek.c runtime/run/vm/peek.h \
	runtime/run/vm/reads.c \
	runtime/run/vm/ring_natives.c \
	runtime/run/vm/rows.c runtime/run/vm/rows.h \
	runtime/run/vm/sharing.c runtime/run/vm/sharing.h \
	runtime/run/vm/stack.c \
	runtime/run/vm/statistic.c runtime/run/vm/statistic.h \
	runtime/run/vm/string_natives.c runtime/run/vm/string_natives.h \
	runtime/run/vm/summary.c runtime/run/vm/summary.h \
	runtime/run/vm/symbol_natives.c \
	runtime/run/vm/vm.c runtime/run/vm/vm.h
