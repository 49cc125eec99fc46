libruntime_a_SOURCES += \
	runtime/report/blame.c runtime/report/blame.h \
	runtime/report/episodes.c runtime/report/episodes.h \
	runtime/report/explanation.c runtime/report/explanation.h \
	runtime/report/fields.c runtime/report/fields.h \
	runtime/report/figures.c runtime/report/figures.h \
	runtime/report/findings.c runtime/report/findings.h \
	runtime/report/flight.c runtime/report/flight.h \
	runtime/report/group.c runtime/report/group.h \
	runtime/report/histogram.c runtime/report/histogram.h \
	runtime/report/inquest.c runtime/report/inquest.h \
	runtime/report/neighbours.c runtime/report/neighbours.h \
	runtime/report/onward.c runtime/report/onward.h \
	runtime/report/report.c runtime/report/report.h \
	runtime/report/span.h \
	runtime/report/tail.c runtime/report/tail.h \
	runtime/report/trouble.c runtime/report/trouble.h \
	runtime/report/units.c runtime/report/units.h \
	runtime/report/warnings.c
