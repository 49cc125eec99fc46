libruntime_a_SOURCES += \
	runtime/system/user/build_id.c runtime/system/user/build_id.h \
	runtime/system/user/elf.c runtime/system/user/elf.h \
	runtime/system/user/loaded.c runtime/system/user/loaded.h \
	runtime/system/user/marks.c runtime/system/user/marks.h \
	runtime/system/user/paths.c runtime/system/user/paths.h \
	runtime/system/user/proc.c runtime/system/user/proc.h \
	runtime/system/user/ring_file.c runtime/system/user/ring_file.h \
	runtime/system/user/running.c runtime/system/user/running.h \
	runtime/system/user/symbols.c runtime/system/user/symbols.h \
	runtime/system/user/versions.c runtime/system/user/versions.h \
	runtime/system/user/workload.h
