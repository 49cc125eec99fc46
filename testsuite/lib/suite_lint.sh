# shellcheck shell=bash
# The linters, a test each. All of them are in lib/lint.sh.

suite_lint() {
	local file=$NTAP_SRCDIR/testsuite/lib/lint.sh name
	for name in $(tests_in "$file"); do
		is_selected "lint/$name" || continue
		run_case "lint/$name" 1800 "$file" "test_$name"
	done
}
