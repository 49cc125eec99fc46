libruntime_a_SOURCES += \
	runtime/run/trim/code.c runtime/run/trim/code.h \
	runtime/run/trim/constants.c \
	runtime/run/trim/liveness.c \
	runtime/run/trim/trim.c runtime/run/trim/trim.h
