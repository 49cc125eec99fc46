# shellcheck shell=bash
# Each of these set-ups takes an I/O through different kernel code, to the same stages.

: "${disk=}"

sees_every_stage() {
	profile -- fio_jobs 4 40
	expect counts_match_fio
	expect 'each_job(.host, .target | passed_its_stages)'
}

# profiles_in_full [OPTIONS of `fabric up`]
profiles_in_full() {
	connect -d 10 "$@"
	sees_every_stage
	expect 'each_job(waited_for_device(10))'
}

test_header_digests() {
	needs long
	profiles_in_full -o hdr_digest
}

test_header_and_data_digests() {
	profiles_in_full -o hdr_digest,data_digest
}

# A read then ends with its data, and has no response capsule.
test_no_flow_control() {
	profiles_in_full -o disable_sqflow
}

test_no_flow_control_with_data_digests() {
	needs long
	profiles_in_full -o disable_sqflow,data_digest
}

test_tls() {
	runs_on 6.12
	[[ $NTAP_SERIES != 6.1 ]] || skip "NVMe/TCP has TLS from Linux 6.7"
	cc -O -o tls_agent "$NTAP_SRCDIR/testsuite/lab/tls_agent.c"
	profiles_in_full -s ./tls_agent
	# Both ends of the admin queue and of two I/O queues.
	run in_guest grep -E '^TlsCurrRxSw\s+6$' /proc/net/tls_stat
	expect_status 0
}

test_file_back_end() {
	needs long
	connect -b file
	sees_every_stage
	expect 'each_job(.target | has_no_parts)'
}

other_commands() {
	for _ in 1 2 3; do
		sync "$disk"
	done
	blkdiscard --force --offset 1M --length 2M "$disk"
	blkdiscard --force --offset 8M --length 2M "$disk"
	blkdiscard --force --zeroout --length 64K "$disk"
}

test_flush_discard_and_write_zeroes() {
	needs long
	connect -b memory
	profile -- other_commands
	expect 'both_ends(none_lost,
		([tally[] | [.op, .count]] | sort | equals([["discard", 2], ["flush", 3], ["write_zeroes", 1]])),
		(group({op: "write_zeroes", size: 65536}).total.count | equals(1)))'
	expect 'host | group({op: "discard", size: 2097152}).total.count | equals(2)'
	expect 'target | group({op: "discard", size: null}).total.count | equals(2)'
	expect '(host.groups[] | stage("fabric").count == .total.count),
		(target.groups[] | stage("target_subsystem").count == .total.count)'
}

# Get Log Page has the opcode of a read.
admin_commands_and_reads() {
	nvme id-ctrl "$disk" >/dev/null
	nvme smart-log "$disk" >/dev/null
	reads 7
}

test_admin_commands_stay_out() {
	connect
	profile -- admin_commands_and_reads
	expect 'both_ends((.started | equals(7)), tallies([{op: "read", size: 4096, count: 7}]))'
}

find_pci_drive() {
	local drive=(/sys/bus/pci/drivers/nvme/*/nvme/nvme*/nvme*n1)
	[[ -b /dev/${drive[0]##*/} ]] && echo "/dev/${drive[0]##*/}"
}

# local_and_remote_reads PCI_DRIVE
local_and_remote_reads() {
	disk=$1 reads 20 8192
	reads 7
}

# Behind the target, the drive fires the host's tracepoints once more for every remote read.
test_local_pci_drive_stays_out() {
	needs long
	local drive
	in_guest modprobe nvme
	drive=$(in_guest wait_until find_pci_drive)
	connect -b "$drive"
	profile -- local_and_remote_reads "$drive"
	expect 'both_ends((.started | equals(7)), tallies([{op: "read", size: 4096, count: 7}]))'
}
