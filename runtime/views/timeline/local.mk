libruntime_a_SOURCES += \
	runtime/views/timeline/clocks.c runtime/views/timeline/clocks.h \
	runtime/views/timeline/delays.c runtime/views/timeline/delays.h \
	runtime/views/timeline/events.c runtime/views/timeline/events.h \
	runtime/views/timeline/lanes.c runtime/views/timeline/lanes.h \
	runtime/views/timeline/slices.c runtime/views/timeline/slices.h \
	runtime/views/timeline/timeline.c runtime/views/timeline/timeline.h \
	runtime/views/timeline/tracks.c runtime/views/timeline/tracks.h
