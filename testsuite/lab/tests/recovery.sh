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

# Without native multipath the same request is tried again.
test_retried_ios_stay_in() {
	needs long
	in_guest fabric unload
	in_guest modprobe nvme_core multipath=N
	connect -b pausable
	compile -e 'profile nvme_tcp_host by device, status, retries'
	profile -- reset_under_io
	expect "host | none_lost, (tally | length | equals(1)),
		(tally[] | succeeded, ([.device, .retries, .count] | equals([\"${disk#/dev/}\", 1, 4])))"
	expect 'host.groups[] | stage("retry") | (.count | equals(4)), (.min_ns | within(1000 | ms; infinite))'
}

# By default all reads take one path.
test_failed_over_io_is_one_flight_with_a_retry() {
	connect -b pausable -p 2
	compile -e 'profile nvme_tcp_host by status, retries, process'
	profile -- reset_under_io
	expect 'host | none_lost, (.started | equals(4)), tallies([{status: 0, retries: 1, process: "dd", count: 4}])'
	expect 'host.groups[] | stage("retry") | (.count | equals(4)), (.min_ns | within(1000 | ms; infinite))'
}
