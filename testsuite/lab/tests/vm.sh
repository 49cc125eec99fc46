# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# vm_stages, on a QEMU inside the guest.

# shellcheck source=testsuite/lab/inner_qemu.sh
source "${BASH_SOURCE[0]%/*}/../inner_qemu.sh"

# In the guest.

isolate_iothread() {
	local thread group=/sys/fs/cgroup/test/iothread
	mkdir -p $group
	echo threaded >$group/cgroup.type
	thread=$(grep -l '^IO disk' "/proc/$machine_PID"/task/*/comm)
	thread=${thread%/comm}
	echo "${thread##*/}" >$group/cgroup.threads
}

freeze() { echo "$1" >/sys/fs/cgroup/test/iothread/cgroup.freeze; }

read_once() {
	kick
	wait_until is_answered
}

# delay_each_step AIO: the disk takes 200 ms. The third read's kick is held for 400 ms, and the fourth's
# completion for 200 or more.
delay_each_step() {
	power_on "aio=$1"
	isolate_iothread
	read_once
	read_once

	freeze 1
	kick
	sleep 0.4
	freeze 0
	wait_until is_answered

	kick
	wait_until has_in_flight 1
	freeze 1
	sleep 0.4
	freeze 0
	wait_until is_answered
	stop_machine
	rmdir /sys/fs/cgroup/test/iothread
}

# The limit lets a read through every 500 ms.
read_under_limit() {
	power_on aio=threads,throttling.iops-total=2
	for _ in 1 2 3; do read_once; done
	stop_machine
}

# Outside.

record() {
	compile --keep-fields vm_stages.ntp
	guest_script workload "$@"
	in_guest ntaprun record --force -o run.ntr -c ./workload script.nto
	ntap dump --format json run.ntr | jq -s '{ios: .}' >result.json
}

expect_each_step() {
	expect '.ios | map([.op, .size, .offset]) | equals([range(4) | ["read", 4096, 0]])'
	expect_timing '.ios | (.[].host_io_ns | within(200 | ms; 300 | ms)),
		(.[1] | .host_io_ns / .total_ns | within(0.8; 1)),
		(.[2].kick_ns | within(400 | ms; infinite)), (.[2].qemu_completion_ns | within(0; 100 | ms)),
		(.[3].qemu_completion_ns | within(200 | ms; infinite)), (.[3].kick_ns | within(0; 100 | ms))'
}

test_each_step_has_its_delay() {
	connect -d 200
	record delay_each_step native
	expect_each_step
}

test_each_step_has_its_delay_by_io_uring() {
	needs long
	connect -d 200
	record delay_each_step io_uring
	expect_each_step
}

test_qemus_own_limit_is_in_its_submission() {
	needs long
	connect -d 20
	record read_under_limit
	expect '.ios | length | equals(3)'
	expect_timing '.ios | (.[].host_io_ns | within(20 | ms; 100 | ms)),
		(.[2].qemu_submission_ns | within(200 | ms; 600 | ms))'
}
