# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in claims is jq's.
# NVMe/RDMA on soft-RoCE. Each test shows many things, to save time; rdma_answers.sh has the rest.

: "${disk=}"

# The drive takes 20 ms, and in the second run each packet takes 20 ms too. Of the writes, the
# first travels with its command, and the target reads the second's data.
test_device_and_network_delays_show_in_their_stages() {
	runs_on 6.12
	local jobs=(read:4096 write:4096 write:16384)
	connect -t rdma -d 20
	compile nvme_rdma_stages.ntp
	profile -- fio_jobs 1 25 "${jobs[@]}"
	expect counts_match_fio
	expect 'each_job((.host, .target | passed_its_stages), waited_for_device(20),
		(.target | waited_for_drive(20)),
		about("posting"; .host | stage("fabric").parts[0].count | within(13; 25)))'
	expect_timing 'each_job(mean_matches_fio,
		about("target_subsystem"; .target | typical_ms("target_subsystem") | within(19.5; 25)),
		(.host, .target | .stages[] | (., .parts[0]) | select(.count > 0)
			| select(.name | IN("fabric", "target_subsystem") | not)
			| about(.name; .p50_ns | within(0; 10 | ms))))'

	mv result.json before.json
	in_guest fabric delay 20
	profile -- fio_jobs 1 15 "${jobs[@]}"
	expect counts_match_fio
	jq -s '.[0] + {before: .[1]}' result.json before.json >both.json
	mv both.json result.json
	expect_timing '.before as $before | each_job(
		(if is_rdma_read_write then 40 else 0 end) as $for_data
		| (.host | grew($before | host; {fabric: (40 + $for_data)}; 8)),
		(.target | grew($before | target; {rdma_read: $for_data, rdma_response: 40}; 8)))'
}

# The write is past 2^32 blocks, and too large to travel with its command.
scattered_ios() {
	reads 1 8192 skip=3
	writes 1 131072 seek=$((1 << 28))
}

ios_by_turns() {
	echo round-robin >"/sys/block/${disk#/dev/}/device/iopolicy"
	scattered_ios
	reads 1 512000
	scattered_ios
	writes 1 4096
}

# Two paths to one disk take turns, so that the transports share all of both NVMe cores.
test_each_transport_gets_its_own_ios_and_their_fields() {
	local fields='op, size, lba, nqn, controller_id, nsid, status, device' end script=''
	connect -t tcp,rdma -g 65536 -l 4096 -n 7
	for end in {tcp,rdma}_{host,target}; do
		script+="profile nvme_$end by $fields"$'\n'
	done
	compile -e "$script"
	profile -- ios_by_turns
	expect '[{op: "read", size: 8192, lba: 6}, {op: "write", size: 131072, lba: 8589934592}] as $both
		| {nqn: "nqn.2014-08.org.example:lab", nsid: 7, status: 0, count: 1} as $all
		| ([over("tcp", "rdma") | host | tally | map(.size) | max] | sort | equals([131072, 512000])),
		([over("tcp", "rdma") | host.groups[0].by.controller_id] | equals([1, 2])),
		(over("tcp", "rdma") | both_ends(none_lost, (.started | equals(3))),
			(host | tally) as $ios | $ios[0].controller_id as $controller_id
			| (target | tallies($ios | map(.device = "backing"))),
			($both | map(. + $all + {$controller_id, device: "'"${disk#/dev/}"'"}) - $ios
				| equals([])))'
}

reconnect_and_read() {
	reset_under_io
	fio_jobs 32 400 read:4096
}

# 50 are expected; the bounds are five standard deviations out. The 4 reads that the reset cancels
# are sent again. The target sees each of them twice, and the host withdraws a first attempt that
# it has picked.
test_both_ends_sample_the_same_ios_across_a_reconnect() {
	local identity='op, nqn, controller_id, nsid, lba, queue, command_id'
	connect -t rdma -b pausable
	compile -e "profile nvme_rdma_host by $identity  profile nvme_rdma_target by $identity"
	profile --sample 8 --max-groups 128 -- reconnect_and_read
	expect 'both_ends(none_lost, (.completed | within(17; 85)))'
	expect '[host.started + host.unsampled + target.failed, target.started + target.unsampled]
		| equals([408, 408])'
	expect '(host | tally) as $picked | target | .groups |= map(select(.failed == 0)) | tallies($picked)'
	expect 'target.groups[] | has_no_parts'
}
