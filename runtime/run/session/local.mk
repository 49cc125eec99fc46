libruntime_a_SOURCES += \
	runtime/run/session/alarm.c runtime/run/session/alarm.h \
	runtime/run/session/command.c runtime/run/session/command.h \
	runtime/run/session/drain.c runtime/run/session/drain.h \
	runtime/run/session/events.c runtime/run/session/events.h \
	runtime/run/session/intake.c runtime/run/session/intake.h \
	runtime/run/session/loop.c runtime/run/session/loop.h \
	runtime/run/session/losses.c runtime/run/session/losses.h \
	runtime/run/session/miss_effect.c runtime/run/session/miss_effect.h \
	runtime/run/session/progress.c runtime/run/session/progress.h \
	runtime/run/session/provenance.c runtime/run/session/provenance.h \
	runtime/run/session/recorder.c runtime/run/session/recorder.h \
	runtime/run/session/reports.c runtime/run/session/reports.h \
	runtime/run/session/session.c runtime/run/session/session.h \
	runtime/run/session/settings.h \
	runtime/run/session/state.h \
	runtime/run/session/tripwire.c runtime/run/session/tripwire.h \
	runtime/run/session/unreturned.c runtime/run/session/unreturned.h \
	runtime/run/session/waiter.c runtime/run/session/waiter.h \
	runtime/run/session/watch.c runtime/run/session/watch.h
