libruntime_a_SOURCES += \
	runtime/run/profile/blocks.c runtime/run/profile/blocks.h \
	runtime/run/profile/collector.c runtime/run/profile/collector.h \
	runtime/run/profile/flights.c runtime/run/profile/flights.h \
	runtime/run/profile/groups.c runtime/run/profile/groups.h \
	runtime/run/profile/inquiry.c runtime/run/profile/inquiry.h \
	runtime/run/profile/latecomers.c runtime/run/profile/latecomers.h \
	runtime/run/profile/ring_reader.c runtime/run/profile/ring_reader.h \
	runtime/run/profile/ring_search.c runtime/run/profile/ring_search.h \
	runtime/run/profile/rings.c runtime/run/profile/rings.h \
	runtime/run/profile/settings.h \
	runtime/run/profile/store.c runtime/run/profile/store.h \
	runtime/run/profile/stream.c runtime/run/profile/stream.h \
	runtime/run/profile/survey.c runtime/run/profile/survey.h \
	runtime/run/profile/ticks.c runtime/run/profile/ticks.h \
	runtime/run/profile/waiting.c runtime/run/profile/waiting.h
