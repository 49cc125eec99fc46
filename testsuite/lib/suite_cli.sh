# shellcheck shell=bash
# Command tests: the test_* functions of testsuite/cli/*.sh.

suite_cli() {
	local file group name limit
	for file in "$NTAP_SRCDIR"/testsuite/cli/*.sh; do
		group=cli/$(basename "$file" .sh)
		limit=180
		[[ $group != cli/fuzz && -z $NTAP_LONG_TESTS ]] || limit=900
		[[ $group != cli/endurance ]] || limit=1500
		check_test_file "$group" "$file" || continue
		for name in $(tests_in "$file"); do
			is_selected "$group/$name" || continue
			run_case "$group/$name" $limit "$file" "test_$name"
		done
	done
}
