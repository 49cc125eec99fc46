# shellcheck shell=bash
# Paths, failures and retries: the slowest I/Os must stay in the report.

: "${disk=}"

take_turns() {
	echo round-robin >"/sys/block/${disk#/dev/}/device/iopolicy"
	reads 20
}

test_two_paths_share_the_name_that_users_know() {
	local paths
	connect -p 2
	mapfile -t paths < <(in_guest paths)
	compile -e 'profile nvme_tcp_host by device, path'
	profile -- take_turns
	expect "host | none_lost, tallies([
		{device: \"${disk#/dev/}\", path: (\"${paths[0]}\", \"${paths[1]}\"), count: 10}])"
}

read_good_and_bad_blocks() {
	echo +800-807 >/sys/kernel/config/nullb/backing/badblocks
	reads 5
	for _ in 1 2 3; do
		if reads 1 4096 skip=100 2>/dev/null; then return 1; fi
	done
}

# The target reports a disk's I/O error as Internal Error, 6.
test_failed_ios_stay_in() {
	connect -b memory
	compile -e 'profile nvme_tcp_host by status  profile nvme_tcp_target by status'
	profile -- read_good_and_bad_blocks
	expect 'both_ends(none_lost, ([tally[] | [status_code, .count]] | sort | equals([[0, 5], [6, 3]])))'
}

# Without native multipath the same request is tried again.
test_retried_ios_stay_in() {
	in_guest fabric unload
	in_guest modprobe nvme_core multipath=N
	connect -b pausable
	compile -e 'profile nvme_tcp_host by device, status, retries'
	profile -- reset_under_io
	expect "host | none_lost, (tally | length | equals(1)),
		(tally[] | succeeded, ([.device, .retries, .count] | equals([\"${disk#/dev/}\", 1, 4])))"
	expect 'host.groups[] | stage("retry") | (.count | equals(4)), (.min_ns | within(1000 | ms; infinite))'
}

# By default all reads take one path. Status code type 3 is for path errors.
test_failed_over_io_is_a_flight_on_each_path() {
	connect -b pausable -p 2
	compile -e 'profile nvme_tcp_host by path, status'
	profile -- reset_under_io
	expect 'host | none_lost, (tally | map(.path) | unique | length | equals(2)),
		([tally[] | [(status_code / 256 | floor), .count]] | sort | equals([[0, 4], [3, 4]])),
		(.groups[] | select(.by | succeeded | not).total.min_ns | within(1000 | ms; infinite))'
}
