# shellcheck shell=bash
# A seeded minute of libFuzzer. './dev fuzz' runs for longer.

test_passes_survive_a_minute_of_mutated_scripts() {
	command -v "clang-${NTAP_LLVM_VERSION:-19}" >/dev/null || skip "clang is missing"
	run "$NTAP_SRCDIR/testsuite/fuzz/run" passes 60 -seed=1
	((status == 0)) || tail -n 60 stderr >&2
	expect_status 0
	grep -qE '^stat::number_of_executed_units: [0-9]{4}' stderr || fail "it made under 1000 tries"
}

test_reader_survives_mutated_recordings() {
	command -v "clang-${NTAP_LLVM_VERSION:-19}" >/dev/null || skip "clang is missing"
	run "$NTAP_SRCDIR/testsuite/fuzz/run" reader 20 -seed=1
	((status == 0)) || tail -n 60 stderr >&2
	expect_status 0
	grep -qE '^stat::number_of_executed_units: [0-9]{3}' stderr || fail "it made under 100 tries"
}
