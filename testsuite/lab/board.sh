# shellcheck shell=bash
# Bundles that are compiled here run on a bare arm64 machine. `board_job` is its half of the test.

: "${jq_modules:?}"
jq_modules+=' include "lab";'

compile_for_board() {
	local kernel=$1 samples=$NTAP_SRCDIR/testsuite/samples
	run ntap -r "$kernel"/lib/modules/* -p4 -m custom "$samples/transfers.ntp"
	expect_status 1
	expect_stderr_has "add '-a arm64'"
	ntap -a arm64 -r "$kernel"/lib/modules/* -p4 -m custom "$samples/transfers.ntp"
	ntap -a x86_64 -p4 -m x86 nvme_tcp_stages.ntp

	rm oven
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -static -pthread -o oven "$NTAP_SRCDIR/testsuite/programs/oven.c"
	ntap -a aarch64 -p4 -m program "$samples/oven.ntp"
}

test_board() {
	local lab=$NTAP_SRCDIR/testsuite/lab kernel
	static_runner arm64
	kernel=$("$lab/board" -k "$NTAP_SERIES" -p) || (($? == 77))
	[[ -n $kernel ]] || skip "apt offers no Linux $NTAP_SERIES for arm64"
	compile_for_board "$kernel"
	cp "$lab/board_job" .
	# A program must have the same path on both machines.
	"$lab/board" -k "$NTAP_SERIES" . "mkdir -p ${PWD@Q}; ln -s /work/oven ${PWD@Q}; sh board_job arm64"
	tail ./*.err

	expect_json 'invariants, (profile("back_end") | none_lost, tallies([{size: 12288, nsid: 1, count: 5}]),
		(.groups[0] | stage("device").min_ns | within(10 | ms; 15 | ms)))' custom.out
	grep -F '120 sectors, 5 reads of 12K' custom.err
	expect_json 'invariants, both_ends(none_lost, (.groups[] | passed_its_stages),
			tallies([{op: "read", size: 4096, count: 40}, {op: "write", size: 131072, count: 40}])),
		(target.groups[] | waited_for_drive(10), (stage("target_subsystem").min_ns | within(0; 15 | ms))),
		(host.groups[] | stage("fabric").min_ns | within(10 | ms; infinite))' built_in.out

	ntap report --format json board.ntr >here.out
	cmp here.out report.out
	expect_json 'invariants, both_ends(none_lost, tallies([{op: "read", size: 4096, count: 100}])),
		(target.groups[] | waited_for_drive(10))' here.out

	expect_json 'invariants, (profile("oven") | none_lost, (.completed | equals(10)))' program.out
	grep -F 'it was compiled for x86_64, and this machine is arm64' foreign.err
}
