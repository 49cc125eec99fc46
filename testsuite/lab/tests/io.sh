# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# io_stages: a known delay in each layer is found there, and the total is the application's own.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_block.sh
source "${BASH_SOURCE[0]%/*}/../injections_block.sh"
# shellcheck source=testsuite/lab/volumes.sh
source "${BASH_SOURCE[0]%/*}/../volumes.sh"

# In the guest.

# as NAME DD_OPERAND...: dd under that name. With $launch set to exec, it is the shell's own process.
as() {
	ln -sf "$(command -v dd)" "/mnt/$1"
	${launch-} "/mnt/$1" status=none bs=4k count=1 "${@:2}"
}

write_as() { as "$1" if=/dev/zero of=/mnt/fs/file oflag=direct conv=notrunc,nocreat "${@:2}"; }
read_as() { as "$1" if=/mnt/fs/file of=/dev/null iflag=direct "${@:2}"; }

# is_blocked PID: in a write.
is_blocked() { [[ $(<"/proc/$1/syscall") == 1\ * && $(<"/proc/$1/stat") == *") D "* ]]; }

hold() {
	case $1 in
	file_system) fsfreeze -f /mnt/fs ;;
	raid) echo 1000000 >/sys/block/md0/md/suspend_hi ;;
	multipath) dmsetup message multipath 0 fail_path /dev/first ;;
	*) dmsetup suspend --noudevsync --nolockfs "$1" ;;
	esac
}

let_go() {
	case $1 in
	file_system) fsfreeze -u /mnt/fs ;;
	raid) echo 0 >/sys/block/md0/md/suspend_hi ;;
	multipath) dmsetup message multipath 0 reinstate_path /dev/first ;;
	*) dmsetup resume --noudevsync "$1" ;;
	esac
}

# held_in LAYER: a write by the process in_LAYER waits there for 400 ms or more.
held_in() {
	hold "$1"
	launch="exec" write_as "in_$1" &
	wait_until is_blocked $!
	sleep 0.4
	let_go "$1"
	wait $!
}

# stack FILE_SYSTEM: on crypt, thin, a mirror, and multipath. The mirror's second leg takes 40 ms, and
# the journal's disk 50.
stack() {
	memory_disk journal 50
	memory_disk second 40
	memory_disk first 0
	multipath_volume
	md_array raid1 "$disk" /dev/second
	thin_volume
	crypt_volume
	file_system "$1" /dev/journal
	as filling if=/dev/zero of=/mnt/fs/file count=16 conv=fsync
}

delay_each_layer() {
	local layer
	for layer in file_system crypt thin raid multipath; do held_in $layer; done
	write_as in_disk count=5
	as in_journal if=/dev/zero of=/mnt/fs/other count=0 conv=fsync
	# Or the first would update the inode, and might wait for a write of its block.
	as in_cache if=/mnt/fs/file of=/dev/null skip=10 count=3 iflag=noatime
}

# job NAME ENGINE OPTION...: ten I/Os.
job() {
	fio --output-format=json --output="$1.json" --thread --clocksource=clock_gettime --disk_util=0 \
		--name="$1" --filename=/mnt/fs/file --size=256k --bs=4k --number_ios=10 --ioengine="$2" "${@:3}"
}

use_each_api() {
	job read_syscall psync --rw=randread --direct=1
	job write_libaio libaio --rw=randwrite --direct=1
	job read_io_uring io_uring --rw=randread --direct=1
	job fdatasync_syscall psync --rw=randwrite --fdatasync=1 --invalidate=0
	as forgetting if=/mnt/fs/file iflag=nocache count=0
	as cold if=/mnt/fs/file of=/dev/null count=1
}

# plain FILE_SYSTEM MS
plain() {
	memory_disk slow "$2"
	file_system "$1"
	as filling if=/dev/zero of=/mnt/fs/file bs=256k conv=fsync
}

# Outside.

# prepare COMMAND...: nothing could tidy up half a stack.
prepare() {
	in_guest "$@" && return
	retire_guest
	fail "could not prepare: $*"
}

# record [OPTION...] -- COMMAND...: leaves the report in result.json, with each call under `calls`,
# but for those on the guest's own root.
record() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	[[ -n ${seeks_causes-} || -n $NTAP_LONG_TESTS ]] || options+=(--no-causes)
	guest_script workload "${@:2}"
	run in_guest ntaprun record --force -o run.ntr "${options[@]}" -c ./workload "${bundle:-io_stages}"
	in_guest unstack
	expect_status 0
	ntap report --format json run.ntr >report.json
	ntap dump --format json run.ntr |
		jq -s --slurpfile report report.json '$report[0] + {calls: map(select(.file_device))}' >result.json
	expect invariants
}

# expect_in STAGE CALL COUNT LEAST_MS: those calls of the process in_STAGE spent most of their time there.
expect_in() {
	local calls=".calls | map(select(.process == \"in_$1\" and .call == \"$2\"))"
	expect "$calls | about(\"in $1\"; length | equals($3))"
	expect_timing "$calls | about(\"in $1\"; (map(.$1_ns) | min | within($4 | ms; infinite)),
		(sum(.[].$1_ns) / sum(.[].total_ns) | within(0.6; 1)))"
}

each_layer_on() {
	local layer
	prepare stack "$1"
	record -- delay_each_layer
	expect '.profiles[0] | none_lost'
	for layer in file_system crypt thin raid multipath; do expect_in $layer write 1 380; done
	expect_in disk write 5 30
	expect_in journal fsync 1 50
	expect_timing '.calls | map(select(.process == "in_disk") | [.device, .served, .op]) | unique
		| equals([["second", "disk", "write"]])'
	expect '.calls | map(select(.process == "in_cache") | [.served, .disk_ns]) | equals([range(3) | ["cache", null]])'
}

test_each_layer_has_its_delay_on_ext4() {
	each_layer_on ext4
}

test_each_layer_has_its_delay_on_xfs() {
	needs long
	each_layer_on xfs
}

# expect_fios CALL API: the mean is within 5% of fio's own, and is the disk's.
expect_fios() {
	local mean
	mean=$(jq ".jobs[0].${1/fdatasync/sync}.lat_ns.mean" "$1_$2.json")
	expect_timing ".calls | map(select(.process == \"fio\" and .call == \"$1\" and .api == \"$2\"
		and .served == \"disk\")) | about(\"$1 by $2\"; (length | within(9; 10)),
		(sum(.[].total_ns) / length / $mean | within(0.95; 1.05)),
		(sum(.[].disk_drive_ns) / sum(.[].total_ns) | within(0.9; 1)))"
}

each_api_on() {
	prepare plain "$1" 50
	record -- use_each_api
	expect_fios read syscall
	expect_fios write libaio
	expect_fios read io_uring
	expect_fios fdatasync syscall
	expect '.calls | map(select(.call == "write" and .api == "syscall").served) | equals([range(10) | "cache"])'
	expect_timing '.profiles[0] | group({process: "cold", call: "read", served: "disk"})
		| stage("disk").sum_ns / .total.sum_ns | within(0.8; 1)'
}

test_totals_are_the_applications_on_xfs() {
	runs_on 6.12
	each_api_on xfs
}

test_totals_are_the_applications_on_ext4() {
	needs long
	each_api_on ext4
}

# The fabric.

use_fabric() {
	mountpoint -q /mnt || mount -t tmpfs none /mnt
	as reader "if=$disk" of=/dev/null iflag=direct count=20
	as reader "if=$disk" of=/dev/null count=2
	as ignored "if=$disk" of=/dev/null iflag=direct skip=100
}

test_nvme_stages_nest_under_the_disk_and_the_targets_in_a_join() {
	needs long
	connect -d 20 -t "${transport:-tcp}"
	compile --keep-fields -e "profile io by call, served  profile nvme_${transport:-tcp}_target
		probe begin { io_follow_process(\"reader\") }"
	bundle=script.nto record -- use_fabric
	expect '.calls | map(.process) | unique | equals(["reader"])'
	expect_timing 'profile("io") | group({call: "read", served: "disk"}) | (.total.count | equals(21)),
		(stage("disk") | .sum_ns as $disk | .parts[] | select(.name == "fabric")
			| (.count | equals(21)), (.sum_ns / $disk | within(0.7; 1)))'

	ntap report --join --format json run.ntr >result.json
	expect invariants
	expect 'profile("io").join | (.matched | equals(21)),
		(.unmatched | map(select(.other_end | not)) | equals([]))'
	expect_timing 'profile("io") | group({call: "read", served: "disk"}) | stage("disk").parts[]
		| select(.name == "target_subsystem") | (.count | equals(21)), (.p50_ns | within(20 | ms; 24 | ms))'
}

test_rdmas_stages_nest_too() {
	needs long
	transport=rdma test_nvme_stages_nest_under_the_disk_and_the_targets_in_a_join
}

# Incidents.

# The disk stops. A write is caught by that before ntap starts, and a read and a sync after.
hang_early() {
	file_system ext4
	as filling if=/dev/zero of=/mnt/fs/file count=16 conv=fsync
	: >/mnt/fs/other
	dmsetup suspend --noudevsync --nolockfs pausable
	launch="exec" write_as early >/dev/null 2>&1 &
	wait_until is_blocked $!
}

hang_more() {
	read_as reading skip=8 >/dev/null 2>&1 &
	as syncing if=/dev/zero of=/mnt/fs/other count=0 conv=fsync,notrunc >/dev/null 2>&1 &
	sleep 3.5
}

test_calls_that_hang_are_shown_where_they_wait() {
	needs long
	connect -b pausable
	prepare hang_early
	guest_script workload hang_more
	rm -rf saved
	run in_guest ntaprun record --when stuck -o saved -c ./workload io_stages
	in_guest dmsetup resume --noudevsync pausable
	in_guest wait_until unstack
	ntap report --format json "$(compgen -G 'saved/*.ntr' | sort | tail -n 1)" >result.json
	expect_timing '.profiles[0].stuck | map({(.fields.process): [.fields.call, .stage]}) | add
		| equals({early: ["write", "disk"], reading: ["read", "disk"], syncing: ["fsync", "journal"]})'
	expect_timing '.findings[0].cause | equals("drive_stall")'
}

parity_array() {
	local name
	for name in one two; do memory_disk $name 0; done
	memory_disk three 30
	md_array raid5 /dev/one /dev/two /dev/three
	mountpoint -q /mnt || mount -t tmpfs none /mnt
}

# The slow disk has the first stripe's parity. Sixteen reads become one request, and a write fails.
use_the_rest() {
	as striping if=/dev/zero of=/dev/md0 oflag=direct
	disk=/dev/three lean_fio --name=merged --ioengine=libaio --iodepth=16 --iodepth_batch=16 \
		--rw=read --bs=4k --io_size=64k --offset=390m --size=1m
	echo +800000-800007 >/sys/kernel/config/nullb/one/badblocks
	as failing if=/dev/zero of=/dev/one oflag=direct seek=100000 2>/dev/null || true
	echo $BASHPID >/sys/fs/cgroup/cgroup.procs
	as outside if=/dev/one of=/dev/null iflag=direct
}

test_stripes_merges_errors_and_cgroups() {
	needs long
	prepare parity_array
	record -G cgroup=test -- use_the_rest
	expect '.calls | map(.process) | unique | equals(["failing", "fio", "striping"])'
	expect '.calls | map(select(.process == "failing") | [.failed, .errno_name]) | equals([[true, "EIO"]])'
	expect_timing '.calls | map(select(.process == "striping"))[0]
		| (.device | equals("three")), (.disk_ns | within(30 | ms; infinite)), (.raid_ns | within(1; 30 | ms))'
	expect_timing '.calls | map(select(.api == "libaio")) | (length | equals(16)),
		(map(.sector) | unique | length | equals(1)), (.[].disk_drive_ns | within(29 | ms; 60 | ms))'
}
