libruntime_a_SOURCES += \
	runtime/analysis/accounts.c runtime/analysis/accounts.h \
	runtime/analysis/airborne.c runtime/analysis/airborne.h \
	runtime/analysis/align.c runtime/analysis/align.h \
	runtime/analysis/causes.c runtime/analysis/causes.h \
	runtime/analysis/claims.c runtime/analysis/claims.h \
	runtime/analysis/doubts.c runtime/analysis/doubts.h \
	runtime/analysis/end.c runtime/analysis/end.h \
	runtime/analysis/filter.c runtime/analysis/filter.h \
	runtime/analysis/fit.c runtime/analysis/fit.h \
	runtime/analysis/folding.c runtime/analysis/folding.h \
	runtime/analysis/gateways.c runtime/analysis/gateways.h \
	runtime/analysis/grouping.c runtime/analysis/grouping.h \
	runtime/analysis/heat.c runtime/analysis/heat.h \
	runtime/analysis/join.c runtime/analysis/join.h \
	runtime/analysis/journeys.c \
	runtime/analysis/neighbours.c runtime/analysis/neighbours.h \
	runtime/analysis/noise.c runtime/analysis/noise.h \
	runtime/analysis/nth.c runtime/analysis/nth.h \
	runtime/analysis/pass.c runtime/analysis/pass.h \
	runtime/analysis/placement.h \
	runtime/analysis/proof.c runtime/analysis/proof.h \
	runtime/analysis/quantity.c runtime/analysis/quantity.h \
	runtime/analysis/query.c runtime/analysis/query.h \
	runtime/analysis/relay.c runtime/analysis/relay.h \
	runtime/analysis/run.c runtime/analysis/run.h \
	runtime/analysis/settings.h \
	runtime/analysis/slowdown.c runtime/analysis/slowdown.h \
	runtime/analysis/spans.c runtime/analysis/spans.h \
	runtime/analysis/stays.c runtime/analysis/stays.h \
	runtime/analysis/stowage.c runtime/analysis/stowage.h \
	runtime/analysis/summary.c runtime/analysis/summary.h \
	runtime/analysis/tenants.c runtime/analysis/tenants.h \
	runtime/analysis/trail.c runtime/analysis/trail.h \
	runtime/analysis/unrecorded.c runtime/analysis/unrecorded.h \
	runtime/analysis/value_hash.h \
	runtime/analysis/view.c runtime/analysis/view.h \
	runtime/analysis/weights.c runtime/analysis/weights.h \
	runtime/analysis/window.c runtime/analysis/window.h
