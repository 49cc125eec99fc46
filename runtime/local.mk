noinst_LIBRARIES += libruntime.a
libruntime_a_SOURCES =

include runtime/analysis/local.mk
include runtime/base/local.mk
include runtime/bundle/local.mk
include runtime/cli/local.mk
include runtime/compare/local.mk
include runtime/record/local.mk
include runtime/regex/local.mk
include runtime/report/local.mk
include runtime/run/load/local.mk
include runtime/run/profile/local.mk
include runtime/run/session/local.mk
include runtime/run/symbols/local.mk
include runtime/run/trim/local.mk
include runtime/run/vm/local.mk
include runtime/system/kernel/local.mk
include runtime/system/user/local.mk
include runtime/views/html/local.mk
include runtime/views/metrics/local.mk
include runtime/views/print/local.mk
include runtime/views/timeline/local.mk
include runtime/views/top/local.mk

bpf_headers = \
	runtime/bpf/abi.h \
	runtime/bpf/arm.h \
	runtime/bpf/arrays.h \
	runtime/bpf/bench.h \
	runtime/bpf/blank_abi.h \
	runtime/bpf/blanks.h \
	runtime/bpf/buckets.h \
	runtime/bpf/call_key.h \
	runtime/bpf/calls.h \
	runtime/bpf/cells.h \
	runtime/bpf/direct_abi.h \
	runtime/bpf/direct_arrays.h \
	runtime/bpf/events.h \
	runtime/bpf/family.h \
	runtime/bpf/far_arguments.h \
	runtime/bpf/flight_stream.h \
	runtime/bpf/flights.h \
	runtime/bpf/groups.h \
	runtime/bpf/hit.h \
	runtime/bpf/kernel.h \
	runtime/bpf/kernel_stacks.h \
	runtime/bpf/kernel_symbols.h \
	runtime/bpf/matcher.h \
	runtime/bpf/moments.h \
	runtime/bpf/profiles.h \
	runtime/bpf/read_abi.h \
	runtime/bpf/readings.h \
	runtime/bpf/reads.h \
	runtime/bpf/running_marks.h \
	runtime/bpf/scratch.h \
	runtime/bpf/slowest.h \
	runtime/bpf/spelling.h \
	runtime/bpf/sprintf.h \
	runtime/bpf/stack_abi.h \
	runtime/bpf/stacks.h \
	runtime/bpf/stages.h \
	runtime/bpf/stand_in_abi.h \
	runtime/bpf/stand_ins.h \
	runtime/bpf/statistics.h \
	runtime/bpf/streams.h \
	runtime/bpf/strings.h \
	runtime/bpf/tokenize.h \
	runtime/bpf/tokens.h \
	runtime/bpf/user_stacks.h \
	runtime/bpf/values.h \
	runtime/bpf/variance.h \
	runtime/bpf/waits.h \
	runtime/bpf/walks.h \
	runtime/bpf/wide.h
EXTRA_DIST += $(bpf_headers)

runtime_libs = libruntime.a $(RUNTIME_LIBS) -lm -lpthread

# It is rewritten only when the commit has changed, and only version.c includes it.
BUILT_SOURCES += commit.h
CLEANFILES += commit.h
EXTRA_DIST += .commit .gitattributes runtime/find_commit
find_commit = $(SHELL) $(srcdir)/runtime/find_commit $(srcdir)

commit.h: always
	@line="#define NTAP_COMMIT \"$$($(find_commit))\""; \
	test "$$line" = "$$(cat $@ 2>/dev/null)" || echo "$$line" >$@

dist-hook:
	rm -f $(distdir)/.commit && $(find_commit) >$(distdir)/.commit

.PHONY: always
