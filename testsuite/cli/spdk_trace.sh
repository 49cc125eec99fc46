# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# The shipped tapset for SPDK's own trace, on the file that the program `tracer` writes.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# start_tracer on|off: sets $tracer.
start_tracer() {
	needs root btf
	cc -O2 -s -o tracer "$NTAP_SRCDIR/testsuite/programs/tracer.c"
	coproc TRACER { exec ./tracer app_trace.0 "$1"; }
	tracer=$TRACER_PID
	read -r <&"${TRACER[0]}"
}

# record_work OPTION...
record_work() {
	rm -f log
	ntaprun record spdk_tcp_stages --no-causes --force -o run.ntr -x "$tracer" "$@" 2>log &
	eventually grep -qs 'ntaprun: recording\|error' log
	echo >&"${TRACER[1]}"
	read -r <&"${TRACER[0]}"
	kill -TERM $!
	wait $! || fail "$(<log)"
}

test_ends_are_joined_and_what_the_trace_lacks_is_unknown() {
	start_tracer on
	record_work
	run ntap dump --format json --join run.ntr
	expect_jsonl 'map(.match) | (length | equals(30)), (unique | equals(["matched"]))'
	expect_jsonl '.[7] | [.op, .size, .lba, .queue, .command_id, .status, .core, .nsid, .other_device, .other_status, .host_address]
		| equals(["read", null, 1007, 3, 7, 641, 2, null, "Delay0", null, "192.0.2.2"])'
	expect_stderr_has "A target's trace has no status, so failures are not counted."
	expect_stderr_has 'sizes are unknown unless you give -G spdk_block_size=BYTES'
}

test_only_ios_count_and_each_delay_is_in_its_stage() {
	start_tracer on
	record_work -G spdk_block_size=512
	run ntap report --format json run.ntr
	expect_json 'invariants, (profile("spdk_tcp_target") | ([.started, .completed, .in_flight] | equals([30, 30, 0])),
		(.groups[] | stage("target_subsystem").min_ns | within(1000000; 1900000)),
		(group({op: "read", size: 4096}) | [.total.count, stage("write_data").count] | equals([20, 0])),
		(group({op: "write", size: 131072}) | stage("write_data") | (.count | equals(10)), (.min_ns | within(2000000; 2900000))))'
}

test_stripped_program_is_told_which_tracepoints_to_turn_on() {
	start_tracer off
	run ntaprun spdk_tcp_stages --no-causes -x "$tracer"
	expect_status 1
	expect_stderr_has 'turn on nvmf_tcp:0xf,bdev:0x1 for a TCP target; nvme_tcp:0x3,sock:0x1 for a TCP host'
}
