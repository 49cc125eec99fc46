# shellcheck shell=bash
# Script tests that lean on the verifier, again under the guests' older and stricter ones.

# gives_its_answer NAME TREE_ARGUMENTS [FILTER...]: the output must be that of the test's directives.
gives_its_answer() {
	local script=$NTAP_SRCDIR/testsuite/runok/$1.ntp command="./tree $2"
	shift 2
	compile -c "$command" "$script"
	run in_guest ntaprun -c "$command" script.nto
	expect_status 0
	diff -u <(sed -nE 's/^# stdout: ?//p' "$script") <("${@:-cat}" <stdout) ||
		fail "${script##*/} gave another answer"
}

test_walks_statistics_tries_and_entries_pass_the_verifier() {
	gives_its_answer kernel_probe_walks_arrays_and_draws '1 6 0' grep -v ' 0$'
	gives_its_answer kernel_probe_sorts_as_a_timer_does '1 1 0'
	gives_its_answer try_catches_errors_in_both_back_ends '1 1 0'
	gives_its_answer entry_is_right_under_tail_calls '1 1 5'
	compile -c ./tree "$NTAP_SRCDIR/testsuite/runok/statistics_from_many_threads_are_exact.ntp"
	run in_guest ntaprun -c './tree 2 200 0' script.nto
	expect_stdout_has '400 -200 -100 99 0 3341'
}

# The oldest verifier must get through the divisions. The masks are 0, 6 and 12.
# shellcheck disable=SC2016
test_variance_in_a_kernel_probe() {
	compile -e 'global masks
		probe syscall.umask { masks[execname()] <<< $mask; println(@variance(masks[execname()])) }'
	try_profile -- perl -e 'syscall(95, $_) for 0, 6, 12'
	expect_stdout 0 18 36
}
