# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in claims is jq's.
# The ways to run nvme_tcp_stages.ntp.

: "${disk=}"

test_ntap_compiles_and_runs_in_the_guest() {
	needs long
	connect -d 20
	guest_script workload reads 25
	run in_guest ntap -c ./workload nvme_tcp_stages.ntp
	expect_status 0
	expect_stderr_has 'profiling nvme_tcp_host and nvme_tcp_target'
	local word
	for word in blk_submission nvme_tcp_submission fabric nstack_completion nvme_tcp_completion \
		blk_completion nstack_submission nvmet_tcp_submission target_subsystem \
		nvmet_tcp_completion IOPS 4K; do
		expect_stdout_has "$word"
	done
	expect_stdout_lacks $'\e['
	expect_stdout_has 'If that is too long: '
	(($(wc -l <stdout) <= 50)) || fail "it does not fit one screen"
	! grep -qE '.{101}' stdout || fail "a line is wider than 100 columns"
}

# ios_on_two_disks SECOND_DISK
ios_on_two_disks() {
	reads 2
	reads 3 8192
	writes 5
	disk=$1 reads 11
}

test_narrowing_by_op_and_size() {
	local second
	connect
	second=$(in_guest fabric more)
	profile -G op=read -G size=4K -- ios_on_two_disks "$second"
	expect 'both_ends(tallies([{op: "read", size: 4096, count: 13}]))'
	profile -G size=8192 -- ios_on_two_disks "$second"
	expect 'both_ends(tallies([{op: "read", size: 8192, count: 3}]))'
}

test_narrowing_by_device() {
	needs long
	local second first='[{op: "read", size: 4096, count: 2}, {op: "read", size: 8192, count: 3},
		{op: "write", size: 4096, count: 5}]'
	connect
	second=$(in_guest fabric more)
	profile -G "device=${disk#/dev/}" -- ios_on_two_disks "$second"
	expect "host | tallies($first)"
	profile -G "device=$second" -- ios_on_two_disks "$second"
	expect 'host | tallies([{op: "read", size: 4096, count: 11}])'
	profile -G device=backing -- ios_on_two_disks "$second"
	expect "target | tallies($first)"
}

# 50 are expected; the bounds are five standard deviations out.
test_sampling_picks_the_same_ios_at_both_ends() {
	connect
	compile -e 'profile nvme_tcp_host by lba  profile nvme_tcp_target by lba'
	profile --sample 8 --max-groups 128 -- fio_jobs 4 400 read:4096
	expect 'both_ends(none_lost, (.sample | equals(8)), (.completed | within(17; 83)),
		(.started + .unsampled | equals(400)))'
	expect '(host | tally) as $picked | target | tallies($picked)'
}

test_intervals_add_up() {
	runs_on 6.1 newest-rt
	connect -d 20
	try_profile --interval 1 -- fio_jobs 4 700 read:4096
	expect_status 0
	expect_jsonl intervals_add_up
	expect_jsonl 'map(host), map(target)
		| (map(select(.completed > 0)) | length | within(3; infinite)),
		([sum(.[].started), sum(.[].completed), sum(.[].groups[].total.count)] | equals([700, 700, 700]))'
}

test_full_table_drops_ios_and_says_so() {
	needs long
	connect -d 100
	profile --max-flights 8 -- fio_jobs 100 200 read:4096
	expect 'both_ends((.started | equals(200)), (.dropped | within(1; 199)), (.incomplete | equals(0)))'
	expect '.warnings | any(contains("--max-flights"))'
}

probed_jobs() {
	list_probes >probes
	fio_jobs 8 80
}

# attaches_by MECHANISM
attaches_by() {
	connect -d 10
	profile --attach "$1" -- probed_jobs
	expect counts_match_fio
	expect 'each_job((.host, .target | passed_its_stages), waited_for_device(10))'
	run cut -d' ' -f1 probes
	expect_stdout_has "$1"
}

test_kprobes_count_every_io() {
	runs_on 6.1 newest-rt
	attaches_by kprobe
}

test_fentry_counts_every_io() {
	runs_on 6.1 newest-rt
	attaches_by fentry
	expect_stdout_lacks kprobe
}

has_no_probes() {
	[[ -z $(list_probes) ]]
}

# is_armed PID: or never will be.
is_armed() {
	grep -q 'Ctrl-C ends the run' notices || ! kill -0 "$1"
}

# profile_until SIGNAL
profile_until() {
	: >notices
	env --default-signal=INT ntaprun --format json script.nto 2>notices &
	wait_until is_armed $!
	cat notices >&2
	reads 9
	kill "-$1" $!
	wait $!
	wait_until has_no_probes
}

# ends_on SIGNAL
ends_on() {
	connect
	compile nvme_tcp_stages.ntp
	run in_guest profile_until "$1"
	expect_status 0
	expect_json 'invariants, both_ends(tallies([{op: "read", size: 4096, count: 9}]))'
}

test_ctrl_c_prints_the_report_and_detaches() {
	ends_on INT
}

test_sigterm_prints_the_report_and_detaches() {
	needs long
	ends_on TERM
}
