libruntime_a_SOURCES += \
	runtime/run/load/alike.c runtime/run/load/alike.h \
	runtime/run/load/attach.c runtime/run/load/attach.h \
	runtime/run/load/bad_reads.c runtime/run/load/bad_reads.h \
	runtime/run/load/blanks.c runtime/run/load/blanks.h \
	runtime/run/load/counters.c runtime/run/load/counters.h \
	runtime/run/load/descriptors.c runtime/run/load/descriptors.h \
	runtime/run/load/direct_reads.c runtime/run/load/direct_reads.h \
	runtime/run/load/fentry.c runtime/run/load/fentry.h \
	runtime/run/load/fit.c \
	runtime/run/load/found.c runtime/run/load/found.h \
	runtime/run/load/layout.c runtime/run/load/layout.h \
	runtime/run/load/lookout.c runtime/run/load/lookout.h \
	runtime/run/load/misses.c runtime/run/load/misses.h \
	runtime/run/load/newcomers.c runtime/run/load/newcomers.h \
	runtime/run/load/object.c runtime/run/load/object.h \
	runtime/run/load/omissions.c runtime/run/load/omissions.h \
	runtime/run/load/plan.c runtime/run/load/plan.h \
	runtime/run/load/planner.h \
	runtime/run/load/probes.c runtime/run/load/probes.h \
	runtime/run/load/programs.c runtime/run/load/programs.h \
	runtime/run/load/refusal.c runtime/run/load/refusal.h \
	runtime/run/load/release.c runtime/run/load/release.h \
	runtime/run/load/running_functions.c runtime/run/load/running_functions.h \
	runtime/run/load/running_marks.c runtime/run/load/running_marks.h \
	runtime/run/load/settings.h \
	runtime/run/load/sizes.c runtime/run/load/sizes.h \
	runtime/run/load/survey.c runtime/run/load/survey.h \
	runtime/run/load/tailor.c runtime/run/load/tailor.h \
	runtime/run/load/targets.c runtime/run/load/targets.h \
	runtime/run/load/uprobe_link.c runtime/run/load/uprobe_link.h \
	runtime/run/load/verifier_log.c runtime/run/load/verifier_log.h \
	runtime/run/load/ways.c runtime/run/load/ways.h
