noinst_LIBRARIES += libruntime.a
libruntime_a_SOURCES = \
	runtime/analysis/accounts.c runtime/analysis/accounts.h \
	runtime/analysis/align.c runtime/analysis/align.h \
	runtime/analysis/comparison.c runtime/analysis/comparison.h \
	runtime/analysis/comparison_print.c \
	runtime/analysis/comparison_text.c \
	runtime/analysis/end.c runtime/analysis/end.h \
	runtime/analysis/filter.c runtime/analysis/filter.h \
	runtime/analysis/fit.c runtime/analysis/fit.h \
	runtime/analysis/grouping.c runtime/analysis/grouping.h \
	runtime/analysis/heat.c runtime/analysis/heat.h \
	runtime/analysis/join.c runtime/analysis/join.h \
	runtime/analysis/names.h \
	runtime/analysis/noise.c runtime/analysis/noise.h \
	runtime/analysis/quantity.c runtime/analysis/quantity.h \
	runtime/analysis/query.c runtime/analysis/query.h \
	runtime/analysis/remarks.c \
	runtime/analysis/run.c runtime/analysis/run.h \
	runtime/analysis/spans.c runtime/analysis/spans.h \
	runtime/analysis/summary.c runtime/analysis/summary.h \
	runtime/analysis/table.c runtime/analysis/table.h \
	runtime/analysis/value_hash.h \
	runtime/analysis/view.c runtime/analysis/view.h \
	runtime/analysis/window.c runtime/analysis/window.h \
	runtime/base/arena.c runtime/base/arena.h \
	runtime/base/clock.h \
	runtime/base/error.c runtime/base/error.h \
	runtime/base/escape.c runtime/base/escape.h \
	runtime/base/file.c runtime/base/file.h \
	runtime/base/hash.h \
	runtime/base/number.c runtime/base/number.h \
	runtime/base/text.c runtime/base/text.h \
	runtime/base/thread.c runtime/base/thread.h \
	runtime/bundle/bundle.c runtime/bundle/bundle.h \
	runtime/bundle/bytecode.h \
	runtime/bundle/check.c \
	runtime/bundle/manifest.c runtime/bundle/manifest.h \
	runtime/bundle/natives.h \
	runtime/bundle/needs.c runtime/bundle/needs.h \
	runtime/bundle/seal.c runtime/bundle/seal.h \
	runtime/commands/commands.c runtime/commands/commands.h \
	runtime/commands/compare_command.c \
	runtime/commands/dump_command.c \
	runtime/commands/info.c runtime/commands/info.h \
	runtime/commands/info_json.c \
	runtime/commands/probe.c \
	runtime/commands/reading.c runtime/commands/reading.h \
	runtime/commands/report_command.c \
	runtime/html/accounts.c \
	runtime/html/changes.c \
	runtime/html/comparison_page.c \
	runtime/html/curve.c runtime/html/curve.h \
	runtime/html/heat_map.c \
	runtime/html/html.h \
	runtime/html/markup.c runtime/html/markup.h \
	runtime/html/origin.c \
	runtime/html/report_page.c \
	runtime/html/route.c runtime/html/route.h \
	runtime/html/sections.h \
	runtime/html/slow.c \
	runtime/html/stages.c \
	runtime/html/style.c runtime/html/style.h \
	runtime/html/verdict.c \
	runtime/kernel/access.c runtime/kernel/access.h \
	runtime/kernel/kallsyms.c runtime/kernel/kallsyms.h \
	runtime/kernel/namespace.h \
	runtime/kernel/running.c runtime/kernel/running.h \
	runtime/kernel/skim.c runtime/kernel/skim.h \
	runtime/kernel/types.c runtime/kernel/types.h \
	runtime/load/alike.c runtime/load/alike.h \
	runtime/load/attach.c runtime/load/attach.h \
	runtime/load/build_id.c runtime/load/build_id.h \
	runtime/load/fentry.c runtime/load/fentry.h \
	runtime/load/found.c runtime/load/found.h \
	runtime/load/layout.c runtime/load/layout.h \
	runtime/load/object.c runtime/load/object.h \
	runtime/load/sizes.c runtime/load/sizes.h \
	runtime/load/omissions.c runtime/load/omissions.h \
	runtime/load/direct_reads.c runtime/load/direct_reads.h \
	runtime/load/fit.c \
	runtime/load/plan.c runtime/load/plan.h runtime/load/planner.h \
	runtime/load/probes.c runtime/load/probes.h \
	runtime/load/refusal.c runtime/load/refusal.h \
	runtime/load/release.c runtime/load/release.h \
	runtime/load/running_marks.c runtime/load/running_marks.h \
	runtime/load/survey.c runtime/load/survey.h \
	runtime/load/targets.c runtime/load/targets.h \
	runtime/load/uprobe_link.c runtime/load/uprobe_link.h \
	runtime/load/verifier_log.c runtime/load/verifier_log.h \
	runtime/metrics/address.c runtime/metrics/address.h \
	runtime/metrics/exporter.c runtime/metrics/exporter.h \
	runtime/metrics/exposition.c runtime/metrics/exposition.h \
	runtime/metrics/labels.c runtime/metrics/labels.h \
	runtime/metrics/server.c runtime/metrics/server.h \
	runtime/options.c runtime/options.h \
	runtime/profile/collector.c runtime/profile/collector.h \
	runtime/profile/flight.c runtime/profile/flight.h \
	runtime/profile/flights.c runtime/profile/flights.h \
	runtime/profile/groups.c runtime/profile/groups.h \
	runtime/profile/ordinal.h \
	runtime/profile/span.h \
	runtime/profile/stream.c runtime/profile/stream.h \
	runtime/record/batch.c runtime/record/batch.h \
	runtime/record/batch_reading.c \
	runtime/record/batch_writing.c \
	runtime/record/blocks.c runtime/record/blocks.h \
	runtime/record/bytes.c runtime/record/bytes.h \
	runtime/record/column.c runtime/record/column.h \
	runtime/record/description.c runtime/record/description.h \
	runtime/record/foreign.c runtime/record/foreign.h \
	runtime/record/packing.c runtime/record/packing.h \
	runtime/record/reader.c runtime/record/reader.h \
	runtime/record/recording.h \
	runtime/record/scanner.c runtime/record/scanner.h \
	runtime/record/standing.c runtime/record/standing.h \
	runtime/record/totals.h \
	runtime/record/totals_reading.c \
	runtime/record/totals_writing.c \
	runtime/record/writer.c runtime/record/writer.h \
	runtime/regex/parse.c \
	runtime/regex/tree.h \
	runtime/report/csv.c \
	runtime/report/fields.c runtime/report/fields.h \
	runtime/report/figures.c runtime/report/figures.h \
	runtime/report/forms.h \
	runtime/report/group.c runtime/report/group.h \
	runtime/report/histogram.c runtime/report/histogram.h \
	runtime/report/json.c \
	runtime/report/page.c runtime/report/page.h \
	runtime/report/report.c runtime/report/report.h \
	runtime/report/tail.c runtime/report/tail.h \
	runtime/report/text_chart.c \
	runtime/report/text_group.c \
	runtime/report/text_in_flight.c \
	runtime/report/text_parts.h \
	runtime/report/text_report.c \
	runtime/report/text_tail.c \
	runtime/report/units.c runtime/report/units.h \
	runtime/report/verdict.c runtime/report/verdict.h \
	runtime/report/warnings.c \
	runtime/session/alarm.c runtime/session/alarm.h \
	runtime/session/command.c runtime/session/command.h \
	runtime/session/drain.c runtime/session/drain.h \
	runtime/session/events.c runtime/session/events.h \
	runtime/session/loop.c runtime/session/loop.h \
	runtime/session/losses.c runtime/session/losses.h \
	runtime/session/progress.c runtime/session/progress.h \
	runtime/session/provenance.c runtime/session/provenance.h \
	runtime/session/recorder.c runtime/session/recorder.h \
	runtime/session/reports.c runtime/session/reports.h \
	runtime/session/session.c runtime/session/session.h \
	runtime/session/state.h \
	runtime/session/unreturned.c runtime/session/unreturned.h \
	runtime/session/waiter.c runtime/session/waiter.h \
	runtime/symbols/addresses.h \
	runtime/symbols/binaries.c runtime/symbols/binaries.h \
	runtime/symbols/elf_symbols.c runtime/symbols/elf_symbols.h \
	runtime/symbols/kernel_names.c runtime/symbols/kernel_names.h \
	runtime/symbols/natives.h \
	runtime/symbols/processes.c runtime/symbols/processes.h \
	runtime/symbols/styles.c runtime/symbols/styles.h \
	runtime/symbols/symbols.c runtime/symbols/symbols.h \
	runtime/symbols/table.c runtime/symbols/table.h \
	runtime/symbols/tokens.c \
	runtime/symbols/watcher.c runtime/symbols/watcher.h \
	runtime/timeline/clocks.c runtime/timeline/clocks.h \
	runtime/timeline/events.c runtime/timeline/events.h \
	runtime/timeline/lanes.c runtime/timeline/lanes.h \
	runtime/timeline/slices.c runtime/timeline/slices.h \
	runtime/timeline/timeline.c runtime/timeline/timeline.h \
	runtime/timeline/tracks.c runtime/timeline/tracks.h \
	runtime/top/capture.c runtime/top/capture.h \
	runtime/top/distribution.c \
	runtime/top/entries.c runtime/top/entries.h \
	runtime/top/frame.c runtime/top/frame.h \
	runtime/top/layout.c runtime/top/layout.h \
	runtime/top/screen.c runtime/top/screen.h \
	runtime/top/snapshot.c runtime/top/snapshot.h \
	runtime/top/table.c \
	runtime/top/terminfo.c runtime/top/terminfo.h \
	runtime/top/texts.c \
	runtime/top/top.c runtime/top/top.h \
	runtime/top/view.c runtime/top/view.h \
	runtime/user/elf.c runtime/user/elf.h \
	runtime/user/marks.c runtime/user/marks.h \
	runtime/user/paths.c runtime/user/paths.h \
	runtime/user/running.c runtime/user/running.h \
	runtime/version.c runtime/version.h \
	runtime/vm/access.c \
	runtime/vm/arithmetic.c runtime/vm/arithmetic.h \
	runtime/vm/array.c runtime/vm/array.h \
	runtime/vm/chart.c \
	runtime/vm/format.c runtime/vm/format.h \
	runtime/vm/globals.c runtime/vm/globals.h \
	runtime/vm/machine.h \
	runtime/vm/natives.c \
	runtime/vm/output.c runtime/vm/output.h \
	runtime/vm/peek.c runtime/vm/peek.h \
	runtime/vm/reads.c \
	runtime/vm/rows.c runtime/vm/rows.h \
	runtime/vm/sharing.c runtime/vm/sharing.h \
	runtime/vm/stack.c \
	runtime/vm/statistic.c runtime/vm/statistic.h \
	runtime/vm/string_natives.c runtime/vm/string_natives.h \
	runtime/vm/summary.c runtime/vm/summary.h \
	runtime/vm/symbol_natives.c \
	runtime/vm/vm.c runtime/vm/vm.h

bpf_headers = \
	runtime/bpf/abi.h \
	runtime/bpf/arrays.h \
	runtime/bpf/bench.h \
	runtime/bpf/buckets.h \
	runtime/bpf/call_key.h \
	runtime/bpf/calls.h \
	runtime/bpf/cells.h \
	runtime/bpf/events.h \
	runtime/bpf/family.h \
	runtime/bpf/flight_stream.h \
	runtime/bpf/flights.h \
	runtime/bpf/hit.h \
	runtime/bpf/kernel.h \
	runtime/bpf/kernel_stacks.h \
	runtime/bpf/kernel_symbols.h \
	runtime/bpf/matcher.h \
	runtime/bpf/profiles.h \
	runtime/bpf/running_marks.h \
	runtime/bpf/scratch.h \
	runtime/bpf/slowest.h \
	runtime/bpf/spelling.h \
	runtime/bpf/sprintf.h \
	runtime/bpf/stack_abi.h \
	runtime/bpf/stacks.h \
	runtime/bpf/stages.h \
	runtime/bpf/statistics.h \
	runtime/bpf/streams.h \
	runtime/bpf/strings.h \
	runtime/bpf/tokenize.h \
	runtime/bpf/tokens.h \
	runtime/bpf/user_stacks.h \
	runtime/bpf/values.h \
	runtime/bpf/walks.h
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
