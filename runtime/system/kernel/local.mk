libruntime_a_SOURCES += \
	runtime/system/kernel/access.c runtime/system/kernel/access.h \
	runtime/system/kernel/builds.c runtime/system/kernel/builds.h \
	runtime/system/kernel/cgroups.c runtime/system/kernel/cgroups.h \
	runtime/system/kernel/dwarf.c runtime/system/kernel/dwarf.h \
	runtime/system/kernel/excerpt.c runtime/system/kernel/excerpt.h \
	runtime/system/kernel/kallsyms.c runtime/system/kernel/kallsyms.h \
	runtime/system/kernel/kprobe_count.c runtime/system/kernel/kprobe_count.h \
	runtime/system/kernel/namespace.h \
	runtime/system/kernel/preemption.c runtime/system/kernel/preemption.h \
	runtime/system/kernel/running.c runtime/system/kernel/running.h \
	runtime/system/kernel/skim.c runtime/system/kernel/skim.h \
	runtime/system/kernel/supply.c runtime/system/kernel/supply.h \
	runtime/system/kernel/types.c runtime/system/kernel/types.h
