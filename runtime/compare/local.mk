libruntime_a_SOURCES += \
	runtime/compare/causes.c \
	runtime/compare/comparison.c runtime/compare/comparison.h \
	runtime/compare/evidence.h \
	runtime/compare/means.c \
	runtime/compare/pooling.c \
	runtime/compare/remarks.c \
	runtime/compare/sentences.c runtime/compare/sentences.h \
	runtime/compare/tails.c \
	runtime/compare/trouble.c \
	runtime/compare/verdict.c
