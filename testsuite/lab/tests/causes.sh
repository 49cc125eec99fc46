# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# Faults in the block layer, the NVMe core and the drive are injected, and ntap must name them.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_block.sh
source "${BASH_SOURCE[0]%/*}/../injections_block.sh"
# shellcheck source=testsuite/lab/incidents.sh
source "${BASH_SOURCE[0]%/*}/../incidents.sh"

# each_cause TRANSPORT
each_cause() {
	local pausable="-t $1 -b pausable -o reconnect_delay=1" narrow="-t $1 -d 10 -o queue_size=16"
	expect_cases "$1" \
		"none | $pausable | load rw 4096 8 500" \
		"throttle | $pausable | under_throttle 30 load read 4096 2 600 | ^cgroup limited has the limit riops=30 on nvme0n1$" \
		"drive_stall | $pausable | under_stall 300 load write 4096 4 | ^all I/Os of dm-0 stopped at once, for over [0-9]+ m?s$" \
		"error | $pausable | under_bad_blocks 0-7 reads 1 | ^Internal Error .status 0x6. on nvme0n1, after 0 retries$" \
		"reconnect | $pausable | under_outage 200 load read 4096 2 | ^nvme0 was down for [1-9][.][0-9]+ s: the target closed" \
		"tag_wait | $narrow | load read 4096 16 600 --numjobs=8 | ^queue [12] of nvme0 has room for 1[45] I/Os, and its depth .* to (1[5-9]|2[0-3])$" \
		"drive_queue | -t $1 -d 10 -q 2 | load read 4096 12 600 | ^I/Os queued in front of backing, .*holds 2"
}

test_each_cause_is_named_with_its_evidence() { runs_on 6.12; each_cause tcp; }
test_each_cause_is_named_over_rdma() { needs long; each_cause rdma; }

test_two_causes_at_once() {
	runs_on 6.12
	connect -b pausable
	profile -- under_stall 500 under_throttle 40 load read 4096 4
	expect_cause throttle 'limited.*riops=40'
	expect_cause drive_stall dm-0
	expect_timing '.findings[] | select(.cause == "drive_stall")
		| (.stage | equals("target_subsystem")), (.worst_ns | within(400 | ms; infinite))'
}

record_both_ends() {
	ntaprun record -o host.ntr -c "ntaprun record -o target.ntr -c ./workload target.nto" host.nto
}

test_cause_on_the_target_explains_the_hosts_ios_in_a_join() {
	local end
	runs_on 6.12
	connect -b pausable
	for end in host target; do
		compile --keep-fields -e "profile nvme_tcp_$end"
		mv script.nto $end.nto
	done
	guest_script workload under_stall 500 load read 4096 4
	rm -f ./*.ntr
	in_guest record_both_ends
	ntap report --format json host.ntr >result.json
	expect '[.findings[].cause] | claim("the host cannot see the drive"; all(. != "drive_stall"))'
	ntap report --format json host.ntr target.ntr >result.json
	expect_first drive_stall dm-0
	expect_timing '.findings[0] | (.pipeline | equals("nvme_tcp_host")), (.stage | equals("target_subsystem")),
		(.count | within(4; 12)), (.lost_ns | within(1600 | ms; infinite))'
}

# expect_stuck_on CAUSE COUNT PATTERN
expect_stuck_on() {
	expect_first "$1" "$3"
	expect_timing ".findings[0] | (.waiting | equals($2)), (.waiting_ns | within($2 * 1000 | ms; infinite))"
}

down_before_the_run() {
	connect -o reconnect_delay=1
	in_guest start_a_read_in_an_outage
	try_profile -- sleep 1.5
	in_guest fabric restore
	cp stdout result.json
	expect_stuck_on reconnect 1 '^nvme0 has been down for .*already when ntap started'
}

test_controller_that_was_down_before_the_run() { runs_on 6.12; down_before_the_run; }

test_drive_that_stopped_before_the_run() {
	needs long
	connect -b pausable
	in_guest hang_in_the_drive
	try_profile -- sleep 1.5
	cp stdout result.json
	expect_stuck_on drive_stall 2 '^all I/Os of dm-0 stopped'
}

# The limit is not lifted, so it holds the write for 8 s.
hold_a_write() {
	limit wbps=512
	in_cgroup limited writes 1 >/dev/null 2>&1 &
	sleep 2
}

test_io_that_a_limit_still_holds() {
	needs long
	connect
	profile -- hold_a_write
	expect_stuck_on throttle 1 'limited has the limit wbps=512 '
}

test_paths_and_time_outs() {
	needs long
	local one='-d 20 -o reconnect_delay=1'
	expect_cases tcp \
		"reconnect | $one | under_ana inaccessible 500 load read 4096 4 | ^the path through nvme0 reported Asymmetric Access Inaccessible$" \
		"reconnect | $one | under_reset nvme0 load read 4096 4 | ^nvme0 was down for .*: a user reset it$" \
		"reconnect | $one,keep_alive_tmo=60 | under_silence 1000 load read 4096 4 | ^nvme0 was down for .*: an I/O timed out$" \
		"reconnect | $one,keep_alive_tmo=2 | under_silence 30000 load read 4096 4 | ^nvme0 was down for .*: a keep-alive timed out$"
}

ask_for_a_pause() {
	touch wants_pause
	wait_until test -e has_paused
}

pause_the_machine() {
	local emulator
	emulator=$(pgrep -n -f "^qemu-system.*path=$NTAP_LAB,")
	timeout 120 sh -c 'until [ -e wants_pause ]; do sleep 0.1; done' || return
	kill -STOP "$emulator"
	sleep 1
	kill -CONT "$emulator"
	touch has_paused
}

test_pause_of_the_machine_is_no_stall_of_its_drive() {
	runs_on 6.12
	needs long
	connect -d 20
	rm -f wants_pause has_paused
	pause_the_machine &
	profile -- during ask_for_a_pause -- load read 4096 8
	expect 'target.groups[0] | stage("target_subsystem").max_ns | within(900 | ms; infinite)'
	expect_no_findings
}

# It takes too little time to make a finding. The second path is not blamed while the first is down.
test_only_ios_that_failed_over_carry_it() {
	needs long
	record_cases tcp 'none | -p 2 -d 100 -o reconnect_delay=1 | under_outage 1000 load read 4096 8'
	ntap dump --format json cases.ntr | jq -s 'map(select(.pipeline == "nvme_tcp_host"))' >result.json
	expect_timing 'map(select(.retries > 0).causes | map(select(.cause == "reconnect") | [.words, .evidence])) | unique
		| equals([[["failing over to another path", "nvme0 went down: the target closed the connection"]]])'
	expect '[.[] | select(any(.causes[]; .cause == "reconnect"))] | length | within(0; 16)'
}

test_reconnection_without_multipath() {
	[[ $NTAP_SERIES != newest* ]] || in_guest modinfo -p nvme_core | grep -q '^multipath:' ||
		skip "this kernel cannot turn native multipath off"
	in_guest fabric unload
	in_guest modprobe nvme_core multipath=N
	expect_cases tcp "reconnect | -d 20 -o reconnect_delay=1 | under_outage 200 load read 4096 4 | ^nvme0 was down for [1-9]"
	in_guest fabric down
	rm script.nto
	down_before_the_run
}

test_queues_with_and_without_a_scheduler() {
	needs long
	local narrow='-d 10 -o queue_size=16,nr_io_queues=1' shallow='-d 10 -q 2'
	expect_cases tcp \
		"tag_wait | $narrow | under_scheduler mq-deadline load read 4096 24 600 | has room for 1[45] I/Os.* up to (1[5-9]|2[0-4])(;|$)" \
		"tag_wait | $narrow | under_scheduler none threaded_load read 4096 24 600 | has room for 1[45] I/Os.* up to (1[5-9]|2[0-4])(;|$)" \
		"drive_queue | $shallow | under_scheduler mq-deadline load read 4096 4 600 | backing.*holds 2" \
		"drive_queue | $shallow | under_scheduler none load read 4096 12 600 | backing.*holds 2" \
		"drive_queue | $shallow -b pausable | under_scheduler none load read 4096 12 600 | backing.*holds 2" \
		"none | -d 100 | load read 4096 1 1000"
}

# A SCSI disk of one I/O at a time, at which sector 0x1234 has a medium error. The host retries that.
make_scsi_disk() {
	local found
	modprobe -a sd_mod
	modprobe scsi_debug dev_size_mb=1024 virtual_gb=1 sector_size=512 delay=2 opts=2
	wait_until compgen -G '/sys/bus/pseudo/drivers/scsi_debug/adapter*/host*/target*/*/block/*/queue' >/dev/null
	found=(/sys/bus/pseudo/drivers/scsi_debug/adapter*/host*/target*/*/block/*)
	echo 1 >"${found[0]}/device/queue_depth"
	echo "/dev/${found[0]##*/}"
}

read_the_bad_sector() { ! reads 1 512 skip=$((0x1234)) 2>/dev/null; }

test_scsi_disk_that_queues_and_fails() {
	needs long
	local drive
	drive=$(in_guest make_scsi_disk)
	expect_cases tcp \
		"drive_queue | -b $drive | load read 4096 8 600 --offset=16m --size=512m | in front of ${drive#/dev/},.*holds 1" \
		"error | -b $drive | read_the_bad_sector | on nvme0n1, after 5 retries$"
	expect_cause error "status 0x[0-9a-f]+. on ${drive#/dev/}$"
	retire_guest
}

test_limit_on_the_targets_drive() {
	needs long
	connect
	in_guest move_io_controller_to_v1 || skip "this kernel has no cgroup v1, which alone can limit the root"
	profile -- under_target_throttle 30 load read 4096 4 1000
	retire_guest
	expect_first throttle '^cgroup / has the limit riops=30 on backing$'
}
