# shellcheck shell=bash
# Every field, against a value known beforehand or told by the kernel itself.

: "${disk=}"

# The write is past 2^32 blocks, and needs an R2T, for which the host overwrites its command.
scattered_ios() {
	reads 1 8192 skip=3
	writes 1 131072 seek=$((1 << 28))
}

test_command_fields() {
	runs_on 6.1 newest-rt
	connect -g 65536 -l 4096 -n 7
	compile -e 'profile nvme_tcp_host by op, size, lba, sector, nsid, status, retries
		profile nvme_tcp_target by op, size, lba, nsid, status'
	profile -- scattered_ios
	local ios='[{op: "read", size: 8192, lba: 6}, {op: "write", size: 131072, lba: 8589934592}]
		| map(. + {nsid: 7, status: 0, count: 1})'
	expect "target | tallies($ios)"
	expect "host | tallies($ios | map(. + {sector: (.lba * 8), retries: 0}))"
}

test_device_fields() {
	needs long
	local nqn=nqn.2014-08.org.example:lab path
	connect
	path=$(in_guest paths)
	compile -e 'profile nvme_tcp_host by device, path, nqn
		profile nvme_tcp_target by device, path, nqn'
	profile -- reads 3
	expect "host | tallies([{device: \"${disk#/dev/}\", path: \"$path\", nqn: \"$nqn\", count: 3}])"
	expect "target | tallies([{device: \"backing\", path: \"/dev/backing\", nqn: \"$nqn\", count: 3}])"
}

test_file_is_the_targets_path() {
	needs long
	connect -b file
	compile -e 'profile nvme_tcp_target by path'
	profile -- reads 3
	expect 'target | tallies([{path: "/run/backing.img", count: 3}])'
}

traced_reads_on_each_processor() {
	local tracing=/sys/kernel/tracing processor
	: >$tracing/trace
	echo 1 >$tracing/events/nvme/nvme_setup_cmd/enable
	for processor in 0 1; do
		taskset -pc $processor $$ >/dev/null
		reads 3
	done
	echo 0 >$tracing/events/nvme/nvme_setup_cmd/enable
	sed -nE 's/.* qid=([1-9]), cmdid=([0-9]+),.*/{"queue": \1, "command_id": \2}/p' \
		$tracing/trace >commands.json
}

test_queue_and_command_id_match_the_kernels_trace() {
	connect
	compile -e 'profile nvme_tcp_host by queue, command_id
		profile nvme_tcp_target by queue, command_id'
	profile -- traced_reads_on_each_processor
	expect_jsonl 'map(.queue) | equals([1, 1, 1, 2, 2, 2])' commands.json
	expect "both_ends(tallies($(jq -cs 'group_by(.) | map(.[0] + {count: length})' commands.json)))"
}

# Reads and R2T writes are sent, in part, by a kernel worker, which must not get the blame.
ios_in_a_cgroup() {
	local cgroup=/sys/fs/cgroup/machine/qemu-1-db.libvirt-qemu/tenant
	mkdir -p $cgroup
	echo $$ >$cgroup/cgroup.procs
	echo "{pid: $$, cgroup_id: $(stat -c %i $cgroup)}" >submitter
	exec dd if="$disk" of="$disk" iflag=direct oflag=direct bs=128k count=5 status=none
}

test_submitter_fields() {
	connect -d 5
	compile -e 'profile nvme_tcp_host by pid, process, cgroup, cgroup_id, vm, pod'
	profile -- ios_in_a_cgroup
	expect "host | tallies([$(<submitter) + {process: \"dd\", cgroup: \"tenant\", vm: \"db\", pod: \"\", count: 10}])"
}

mixed_ios() {
	reads 4
	writes 6
}

# The tutorial's five lines.
test_extension_splits_a_shipped_stage() {
	connect
	awk '/^```/ { shows = /turn.ntp/; next } shows' "$NTAP_SRCDIR/docs/tutorial.md" >turn.ntp
	compile turn.ntp
	profile -- mixed_ios
	expect 'host | (.completed | equals(10)), (sum(.groups[] | stage("socket_turn").count) | equals(10)),
		(.groups[] | stage("socket_turn").min_ns > 0)'
}

test_condition_filters_by_field() {
	needs long
	connect
	compile -e 'profile nvme_tcp_host by op if op == "read"'
	profile -- mixed_ios
	expect 'host | tallies([{op: "read", count: 4}]), (.filtered | equals(6))'
}
