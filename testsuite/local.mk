check_PROGRAMS = \
	testsuite/bin/back_ends_test \
	testsuite/bin/bundle_test \
	testsuite/bin/causes_test \
	testsuite/bin/compare_test \
	testsuite/bin/flights_test \
	testsuite/bin/gate_test \
	testsuite/bin/gateway_test \
	testsuite/bin/hash_table_test \
	testsuite/bin/histogram_test \
	testsuite/bin/html_test \
	testsuite/bin/join_test \
	testsuite/bin/kernel_test \
	testsuite/bin/live_views_test \
	testsuite/bin/many_flights_test \
	testsuite/bin/neighbours_test \
	testsuite/bin/options_test \
	testsuite/bin/oven \
	testsuite/bin/oven_O0 \
	testsuite/bin/parse_test \
	testsuite/bin/races_test \
	testsuite/bin/waits_test \
	testsuite/bin/recording_test \
	testsuite/bin/release_test \
	testsuite/bin/report_test \
	testsuite/bin/ringer \
	testsuite/bin/stamper \
	testsuite/bin/strings_test \
	testsuite/bin/symbols_test \
	testsuite/bin/tree \
	testsuite/bin/tree_O0 \
	testsuite/bin/trim_test \
	testsuite/bin/user_file_test \
	testsuite/bin/user_operand_test

LDADD = $(compiler_libs) $(CMOCKA_LIBS)

rig_sources = \
	testsuite/unit/rig.c testsuite/unit/rig.h \
	testsuite/unit/rounds.c testsuite/unit/rounds.h

traffic_sources = \
	testsuite/unit/rounds.c testsuite/unit/rounds.h \
	testsuite/unit/traffic.c testsuite/unit/traffic.h

testsuite_bin_back_ends_test_SOURCES = testsuite/unit/back_ends_test.c $(rig_sources) \
	testsuite/unit/random_program.c testsuite/unit/random_program.h
testsuite_bin_flights_test_SOURCES = testsuite/unit/flights_test.c $(rig_sources) \
	testsuite/unit/flight_model.c testsuite/unit/flight_model.h \
	testsuite/unit/flight_sums.c testsuite/unit/flight_sums.h \
	testsuite/unit/random_pipeline.c testsuite/unit/random_pipeline.h
testsuite_bin_races_test_SOURCES = testsuite/unit/races_test.c $(rig_sources) \
	testsuite/unit/flight_sums.c testsuite/unit/flight_sums.h
testsuite_bin_waits_test_SOURCES = testsuite/unit/waits_test.c $(rig_sources)
testsuite_bin_join_test_SOURCES = testsuite/unit/join_test.c $(traffic_sources)
testsuite_bin_gateway_test_SOURCES = testsuite/unit/gateway_test.c \
	testsuite/unit/mirror.c testsuite/unit/mirror.h testsuite/unit/rounds.c testsuite/unit/rounds.h
testsuite_bin_neighbours_test_SOURCES = testsuite/unit/neighbours_test.c $(traffic_sources)
testsuite_bin_compare_test_SOURCES = testsuite/unit/compare_test.c $(traffic_sources)
testsuite_bin_causes_test_SOURCES = testsuite/unit/causes_test.c \
	testsuite/unit/rounds.c testsuite/unit/rounds.h
testsuite_bin_gate_test_SOURCES = testsuite/unit/gate_test.c \
	testsuite/unit/rounds.c testsuite/unit/rounds.h
testsuite_bin_trim_test_SOURCES = testsuite/unit/trim_test.c \
	testsuite/unit/rounds.c testsuite/unit/rounds.h
testsuite_bin_html_test_SOURCES = testsuite/unit/html_test.c $(traffic_sources) \
	testsuite/unit/made_up_run.c testsuite/unit/made_up_run.h
testsuite_bin_hash_table_test_SOURCES = testsuite/unit/hash_table_test.c
testsuite_bin_histogram_test_SOURCES = testsuite/unit/histogram_test.c
testsuite_bin_release_test_SOURCES = testsuite/unit/release_test.c
testsuite_bin_live_views_test_SOURCES = testsuite/unit/live_views_test.c
testsuite_bin_report_test_SOURCES = testsuite/unit/report_test.c
testsuite_bin_user_file_test_SOURCES = testsuite/unit/user_file_test.c
testsuite_bin_strings_test_SOURCES = testsuite/unit/strings_test.c $(rig_sources)
testsuite_bin_options_test_SOURCES = testsuite/unit/options_test.c
testsuite_bin_parse_test_SOURCES = testsuite/unit/parse_test.c
testsuite_bin_user_operand_test_SOURCES = testsuite/unit/user_operand_test.c
testsuite_bin_kernel_test_SOURCES = testsuite/unit/kernel_test.c
testsuite_bin_symbols_test_SOURCES = testsuite/unit/symbols_test.c
testsuite_bin_recording_test_SOURCES = testsuite/unit/recording_test.c \
	testsuite/unit/made_up_run.c testsuite/unit/made_up_run.h
testsuite_bin_many_flights_test_SOURCES = testsuite/unit/many_flights_test.c $(rig_sources)

check_PROGRAMS += testsuite/bin/writing_test
testsuite_bin_writing_test_SOURCES = testsuite/unit/writing_test.c

check_PROGRAMS += testsuite/bin/summary_test
testsuite_bin_summary_test_SOURCES = testsuite/unit/summary_test.c \
	testsuite/unit/scene.c testsuite/unit/scene.h

check_PROGRAMS += testsuite/bin/make_mirror testsuite/bin/make_traffic
testsuite_bin_make_mirror_SOURCES = testsuite/programs/make_mirror.c \
	testsuite/unit/mirror.c testsuite/unit/mirror.h
testsuite_bin_make_mirror_LDADD = $(runtime_libs)
testsuite_bin_make_traffic_SOURCES = testsuite/programs/make_traffic.c \
	testsuite/unit/traffic.c testsuite/unit/traffic.h
testsuite_bin_make_traffic_LDADD = $(runtime_libs)
testsuite_bin_bundle_test_SOURCES = testsuite/unit/bundle_test.c

# Programs to be probed. Their flags are part of what is tested, so the user's CFLAGS stay out.
testsuite_bin_oven_SOURCES =
testsuite_bin_oven_O0_SOURCES =
testsuite_bin_ringer_SOURCES =
testsuite_bin_stamper_SOURCES =
testsuite_bin_tree_SOURCES =
testsuite_bin_tree_O0_SOURCES =
build_sample = $(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -g -pthread -o $@ $<

testsuite/bin/oven$(EXEEXT): testsuite/programs/oven.c
	$(build_sample) -O2

testsuite/bin/oven_O0$(EXEEXT): testsuite/programs/oven.c
	$(build_sample) -O0

testsuite/bin/ringer$(EXEEXT): testsuite/programs/ringer.c
	$(build_sample) -O2

testsuite/bin/stamper$(EXEEXT): testsuite/programs/stamper.c spdk/ntap.h
	$(build_sample) -O2 -Wall -Wextra -Werror -I$(top_srcdir)

testsuite/bin/tree$(EXEEXT): testsuite/programs/tree.c
	$(build_sample) -O2

testsuite/bin/tree_O0$(EXEEXT): testsuite/programs/tree.c
	$(build_sample) -O0

# Built by testsuite/fuzz/run, which configures a tree of its own for them.
EXTRA_PROGRAMS = testsuite/fuzz/bundle testsuite/fuzz/passes testsuite/fuzz/reader
testsuite_fuzz_bundle_SOURCES = testsuite/fuzz/bundle.c
testsuite_fuzz_bundle_LDFLAGS = -fsanitize=fuzzer
testsuite_fuzz_bundle_LDADD = $(runtime_libs)
testsuite_fuzz_passes_SOURCES = testsuite/fuzz/passes.c
testsuite_fuzz_passes_LDFLAGS = -fsanitize=fuzzer
testsuite_fuzz_reader_SOURCES = testsuite/fuzz/reader.c \
	testsuite/unit/made_up_run.c testsuite/unit/made_up_run.h
testsuite_fuzz_reader_LDFLAGS = -fsanitize=fuzzer
testsuite_fuzz_reader_LDADD = $(runtime_libs)

fuzz-targets: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)

EXTRA_DIST += \
	testsuite/.clang-tidy \
	testsuite/bench \
	testsuite/buildok \
	testsuite/cli \
	testsuite/fuzz/run \
	testsuite/fuzz/tests.sh \
	testsuite/lab \
	testsuite/lib \
	testsuite/parseko \
	testsuite/parseok \
	testsuite/programs \
	testsuite/run \
	testsuite/runko \
	testsuite/runok \
	testsuite/samples \
	testsuite/semko \
	testsuite/semok \
	testsuite/unit/user_sample.c

check-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

.PHONY: check-programs fuzz-targets
