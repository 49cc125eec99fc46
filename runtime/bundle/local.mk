libruntime_a_SOURCES += \
	runtime/bundle/bundle.c runtime/bundle/bundle.h \
	runtime/bundle/bytecode.h \
	runtime/bundle/carried.c runtime/bundle/carried.h \
	runtime/bundle/check.c \
	runtime/bundle/field_unit.h \
	runtime/bundle/manifest.c runtime/bundle/manifest.h \
	runtime/bundle/natives.h \
	runtime/bundle/needs.c runtime/bundle/needs.h \
	runtime/bundle/seal.c runtime/bundle/seal.h \
	runtime/bundle/symbol_natives.h \
	runtime/bundle/upgrade.c runtime/bundle/upgrade.h
