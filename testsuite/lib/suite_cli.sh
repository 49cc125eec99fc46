# shellcheck shell=bash
# Command tests: the test_* functions of testsuite/cli/*.sh.

suite_cli() {
	local file group name
	for file in "$NTAP_SRCDIR"/testsuite/cli/*.sh; do
		group=cli/$(basename "$file" .sh)
		check_test_file "$group" "$file" || continue
		for name in $(tests_in "$file"); do
			is_selected "$group/$name" || continue
			run_case "$group/$name" "$([[ $group == cli/fuzz ]] && echo 600 || echo 180)" "$file" "test_$name"
		done
	done
}
