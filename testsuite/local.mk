check_PROGRAMS = \
	testsuite/bin/histogram_test \
	testsuite/bin/release_test \
	testsuite/bin/report_test \
	testsuite/bin/user_file_test

LDADD = $(compiler_libs) $(CMOCKA_LIBS)

testsuite_bin_histogram_test_SOURCES = testsuite/unit/histogram_test.c
testsuite_bin_release_test_SOURCES = testsuite/unit/release_test.c
testsuite_bin_report_test_SOURCES = testsuite/unit/report_test.c
testsuite_bin_user_file_test_SOURCES = testsuite/unit/user_file_test.c

check-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

.PHONY: check-programs
