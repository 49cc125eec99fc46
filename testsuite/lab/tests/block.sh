# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# block_stages, on each kind of disk: its counts are the kernel's, and a known delay is in its stage.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_block.sh
source "${BASH_SOURCE[0]%/*}/../injections_block.sh"
# shellcheck source=testsuite/lab/incidents.sh
source "${BASH_SOURCE[0]%/*}/../incidents.sh"
# shellcheck source=testsuite/lab/volumes.sh
source "${BASH_SOURCE[0]%/*}/../volumes.sh"

# In the guest.

# find_disk PATTERN: of its folder. Sets $disk, once its partitions have been looked for.
find_disk() {
	wait_until compgen -G "$1/queue" >/dev/null
	disk=$(compgen -G "$1")
	disk=/dev/${disk##*/}
	wait_until test -b "$disk"
	: <"$disk"
}

pci_disk() { modprobe nvme && find_disk '/sys/block/nvme?n1'; }
virtio_disk() { modprobe virtio_blk && find_disk /sys/block/vda; }

# scsi_disk PARAMETER...
scsi_disk() {
	modprobe sd_mod
	modprobe scsi_debug dev_size_mb=16 virtual_gb=1 "$@"
	find_disk '/sys/block/sd?'
}

# statistics FILE: each disk's name, and then its file `stat`.
statistics() {
	local folder
	for folder in /sys/block/*; do echo "${folder##*/} $(<"$folder/stat")"; done >"$1"
}

# counted COMMAND...
counted() {
	statistics before
	"$@"
	statistics after
}

# Neighbours in one batch are merged, a large I/O is split, and the last writes go through the cache.
use_every_way() {
	echo 64 >"/sys/block/${disk#/dev/}/queue/max_sectors_kb"
	lean_fio --ioengine=libaio --iodepth=16 --iodepth_batch=16 --iodepth_batch_complete_min=16 \
		--name=merged --rw=write --bs=4k --io_size=192k \
		--name=backwards --stonewall --rw=read:-8k --bs=4k --io_size=128k
	reads 2 1M
	writes 3 4096 oflag=direct,dsync conv=fsync
}

# use_disks MAKER...: each is a function that sets $disk.
use_disks() {
	local maker disks=()
	for maker; do
		$maker
		disks+=("$disk")
	done
	echo "${disks[@]}" >disks
}

use_all_in_every_way() {
	for disk in $(<disks); do use_every_way; done
}

# Outside.

# record COMMAND...: leaves the report in result.json, with each I/O under `ios`.
record() {
	guest_script workload counted "$@"
	in_guest ntaprun record --force -o run.ntr -c ./workload block_stages
	ntap report --format json run.ntr >report.json
	ntap dump --format json run.ntr | jq -s --slurpfile report report.json '$report[0] + {ios: .}' >result.json
	expect invariants
}

# The kernel counts a sync and the writing of zeroes as writes.
expect_kernels_counts() {
	local kernels
	kernels=$(cat before after | jq -Rsc 'split("\n")[:-1] | map([splits(" +")]) | group_by(.[0])
		| map(.[0][0] as $device | map(.[1:] | map(tonumber)) | transpose | map(.[1] - .[0])
			| {$device, read: .[0:3], write: .[4:7], discard: .[11:14], flushes: .[15]}
			| select(.read[0] + .write[0] > 0))')
	expect '.profiles[0] | none_lost'
	expect 'def figures(ops): map(select(.op | IN(ops))) | [length, sum(.[].merges), sum(.[].size) / 512];
		.ios | group_by(.device) | map({device: .[0].device, read: figures("read"),
			write: figures("write", "sync", "write_zeroes"), discard: figures("discard"),
			flushes: figures("flush")[0]})
		| equals('"$kernels)"
}

# Each read of 1M is cut 15 times.
expect_every_way() {
	expect_kernels_counts
	expect ".ios | group_by(.device) | (length | equals($1))"', (.[] | about(.[0].device;
		(sum(.[].splits) | equals(30)), (sum(.[].merges) | within(30; 80)),
		(map(select(.op == "sync")) | length | within(1; infinite)),
		(map(select(.op == "read" and .size == 65536 and .merges == 0).process) | unique | equals(["dd"]))))'
}

cached_null_disk() { null_disk cached mq-deadline 0 memory_backed=1 cache_size=16; }

test_counts_are_the_kernels_on_null_blk_and_pcie() {
	in_guest use_disks cached_null_disk pci_disk
	record use_all_in_every_way
	expect_every_way 2
}

# virtio cannot write through its cache, so a flush or a sync follows each such write.
test_counts_are_the_kernels_on_virtio() {
	needs long
	in_guest use_disks virtio_disk
	record use_all_in_every_way
	in_guest rmmod virtio_blk
	expect_every_way 1
	expect '.profiles[0] | group({device: "vda", op: ("read", "write")}) | stage("drive").min_ns
		| within(10 | ms; infinite)'
	expect '.profiles[0] | group({device: "vda", op: "flush"}).total.count as $flushes
		| sum(group({device: "vda", op: ("write", "sync")}) | stage("flush").count) | equals($flushes)'
}

# Every fifth command finds the adapter busy.
use_busy_adapter() {
	local parameters=/sys/bus/pseudo/drivers/scsi_debug tracing=/sys/kernel/tracing
	echo $((0x8000)) >$parameters/opts
	echo 5 >$parameters/every_nth
	: >$tracing/trace
	echo 1 >$tracing/events/block/block_rq_issue/enable
	use_all_in_every_way
	echo 0 >$tracing/events/block/block_rq_issue/enable
	echo 0 >$parameters/opts
	grep -c block_rq_issue $tracing/trace >issues
}

test_requeued_scsi_commands_count_once() {
	needs long
	in_guest modinfo scsi_debug >/dev/null || skip "this kernel has no scsi_debug"
	in_guest use_disks scsi_disk
	record use_busy_adapter
	in_guest rmmod scsi_debug
	expect_every_way 1
	expect '.ios | map(select(.op != "sync")) | (sum(.[].requeues) | within(8; infinite)),
		(length + sum(.[].requeues) | equals('"$(<issues)))"
	expect '(.ios | map(select(.requeues > 0)) | length) as $requeued
		| sum(.profiles[0].groups[] | stage("requeue").count) | equals($requeued)'
}

# Each disk takes 50 ms, and one I/O at a time. The readers beyond that wait for a tag, or if there is
# a scheduler, one for the driver and the others in the scheduler.
queue_up() {
	null_disk plain none 50
	reads 5
	null_disk narrow none 50 hw_queue_depth=1
	threaded_load read 4096 2 1000
	null_disk scheduled mq-deadline 50 hw_queue_depth=2
	echo 32 >/sys/block/scheduled/queue/nr_requests
	load read 4096 8 1000
}

# mean_ms DEVICE STAGE LEAST MOST
mean_ms() {
	expect_timing ".profiles[0] | group({device: \"$1\", op: \"read\"})
		| about(\"$2 of $1\"; stage(\"$2\") | .sum_ns / .count / (1 | ms) | within($3; $4))"
}

test_each_wait_is_in_its_stage() {
	compile block_stages.ntp
	profile -- queue_up
	mean_ms plain drive 50 60
	mean_ms plain tag_wait 0 5
	mean_ms plain dispatch 0 5
	mean_ms narrow drive 50 60
	mean_ms narrow tag_wait 25 70
	mean_ms scheduled drive 50 60
	mean_ms scheduled tag_wait 0 5
	mean_ms scheduled scheduler 70 160
	mean_ms scheduled dispatch 10 70
	expect '.profiles[0] | group({device: "plain", op: "read"}) | stage("scheduler").count | equals(0)'
	expect_cause tag_wait 'queue 0 of narrow has room for 1 I/Os' 'queue 0 of scheduled has room for 2 I/Os'
	expect_timing '[.findings[].cause] | unique | equals(["tag_wait"])'
}

# The fabric's disk is one that can be made to stall.
meet_three_faults() {
	under_stall 400 load read 4096 4
	null_disk faulty none 0 memory_backed=1
	under_throttle 20 reads 12
	echo +0-7 >/sys/kernel/config/nullb/faulty/badblocks
	fails writes 1
}

test_limit_stall_and_error_are_named() {
	runs_on newest
	connect -b pausable
	compile block_stages.ntp
	profile -- meet_three_faults
	expect_cause drive_stall '^all I/Os of nvme0c0n1 stopped at once'
	expect_cause throttle '^cgroup limited has the limit riops=20 on faulty$'
	expect_cause error '^I/O error .status 10. on faulty$'
	expect '.profiles[0].failures | equals([{field: "status", value: 10, name: "I/O error", count: 1}])'
}

# hang SCHEDULER: the disk stops, and a program has 20 reads for a queue that holds 14 or 15.
hang() {
	echo "$1" >"/sys/block/$(paths)/queue/scheduler"
	dmsetup suspend --noudevsync pausable
	load read 4096 20 1000 --output=/dev/null >/dev/null 2>&1 &
	wait_until is_full
	sleep 2
}

is_full() { (($(grep -c . "/sys/kernel/debug/block/$(paths)/hctx0/busy") >= 14)); }

# expect_waiting CLAIM: about an object of stages and counts.
expect_waiting() {
	expect ".profiles[0] | [.waiting[] | select(.count > 0) | {(.stage): .count}] | add | $1"
	expect_timing '.findings[0] | (.cause | equals("drive_stall")), (.waiting | within(15; 20))'
}

test_ios_that_hang_before_the_run_are_found_in_their_stages() {
	runs_on 6.12
	connect -b pausable -o queue_size=16,nr_io_queues=1
	compile block_stages.ntp
	in_guest hang mq-deadline
	try_profile -- sleep 1.5
	cp stdout result.json
	expect_waiting '(.drive | within(14; 15)), (.dispatch | equals(1)), (add | equals(20))'
}

test_flight_recorder_saves_a_hang() {
	needs long
	connect -b pausable -o queue_size=16,nr_io_queues=1
	guest_script workload hang none
	rm -rf saved
	in_guest ntaprun record --when stuck -o saved -c "sh -c './workload; sleep 1'" block_stages
	ntap report --format json "$(compgen -G 'saved/*.ntr' | sort | tail -n 1)" >result.json
	expect_waiting '(.drive | within(14; 15)), (del(.drive) | equals({tag_wait: 1}))'
}

read_two_disks() {
	null_disk other none 0
	reads 7
	disk=$1 reads 30
}

test_top_shows_the_disk_that_is_asked_for() {
	needs long
	connect -d 20
	guest_script workload read_two_disks "$disk"
	run in_guest ntaprun top -G "device=$disk" -c ./workload block_stages
	expect_status 0
	expect_stdout_has 'device=nvme0c0n1 op=read: 30 I/Os'
	expect_stdout_lacks device=other
	grep -E '^ +drive +[2-9][0-9]\.[0-9] ms ' stdout
}

test_options_that_can_match_nothing_are_refused() {
	needs long
	connect -b pausable
	run in_guest ntaprun -G device=dm-0 -T 1 block_stages
	expect_status 1
	expect_stderr_has 'dm-0 has no requests of its own'
	run in_guest ntaprun -G op=rea -T 1 block_stages
	expect_status 1
	expect_stderr_has "unknown op 'rea'"
}
