libcompiler_a_SOURCES += \
	compiler/remote/btf.c compiler/remote/btf.h \
	compiler/remote/errand.c compiler/remote/errand.h \
	compiler/remote/incidents.c compiler/remote/incidents.h \
	compiler/remote/interrupts.c compiler/remote/interrupts.h \
	compiler/remote/machine.c compiler/remote/machine.h \
	compiler/remote/runs.c compiler/remote/runs.h \
	compiler/remote/ssh.c compiler/remote/ssh.h
