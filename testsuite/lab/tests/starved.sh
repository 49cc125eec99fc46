# shellcheck shell=bash
# A driver's worker is kept off its processor, and the wait must show in that end's nstack stage.
# Two messages arrive 300 ms apart and are read together, so each must keep its own arrival: they
# wait 650 and 350 ms.

: "${disk=}"

# The one queue's host worker runs on processor 0, and the target's where packets are received.
# Packets must still reach the socket if the kernel leaves them to ksoftirqd, so that outranks the hog.
# steer PROCESSOR_MASK CHRT_POLICY PRIORITY
steer() {
	local task name
	echo "$1" >/sys/class/net/lo/queues/rx-0/rps_cpus
	for task in /proc/{1..99}; do
		{ read -r name <"$task/comm"; } 2>/dev/null || continue
		[[ $name != ksoftirqd/* ]] || chrt "$2" -p "$3" "${task##*/}"
	done
}

# Starting a program takes an emulated processor too long, so all are started first, and then wait
# for their moment by the clock.
now_ms() {
	now=$((${EPOCHREALTIME/./} / 1000))
}

sleep_until() {
	local seconds
	now_ms
	((now < $1)) || return 0
	printf -v seconds %d.%03d $((($1 - now) / 1000)) $((($1 - now) % 1000))
	read -rt "$seconds" <>/run/silence || true
}

# hog PROCESSOR FROM_MS: for less than the 950 ms that a real-time task may starve others.
hog() {
	local self=$BASHPID
	taskset -pc "$1" $self >/dev/null
	chrt -fp 50 $self
	sleep_until "$2"
	while now_ms && ((now < $2 + 800)); do :; done
}

# starve PROCESSOR AFTER_MS: hogs it from so long after the first of two reads. A dd waits to open
# its output, and reads once it can.
starve() {
	local first
	taskset -pc $((1 - $1)) $$ >/dev/null
	rm -f /run/{silence,gate1,gate2}
	mkfifo /run/{silence,gate1,gate2}
	reads 1 8192 of=/run/gate1 &
	reads 1 8192 of=/run/gate2 skip=100 &
	now_ms
	first=$((now + 2000))
	hog "$1" $((first + $2)) &
	sleep_until $first
	exec 5</run/gate1
	sleep_until $((first + 300))
	exec 6</run/gate2
	wait
}

# starved DEVICE_MS END STAGE PROCESSOR AFTER_MS
starved() {
	connect -d "$1" -o nr_io_queues=1
	trap 'in_guest steer 0 --other 0' EXIT
	in_guest steer 2 --fifo 60
	in_guest reads 2
	profile -G size=8K -- starve "$4" "$5"
	expect 'both_ends(none_lost, tallies([{op: "read", size: 8192, count: 2}]))'
	expect_timing "$2.groups[0] | stage(\"$3\")
		| (.min_ns | within(200 | ms; 500 | ms)), (.max_ns - .min_ns | within(180 | ms; 420 | ms))"
	expect_timing "target.groups[0] | stage(\"target_subsystem\").max_ns | within($1 | ms; $1 + 150 | ms)"
}

test_starved_target_worker_shows_in_nstack_submission() {
	needs long
	starved 5 target nstack_submission 1 -150
}

test_starved_host_worker_shows_in_nstack_completion() {
	needs long
	starved 700 host nstack_completion 0 550
	expect_timing 'host.groups[0] | stage("fabric").max_ns | within(700 | ms; 880 | ms)'
}
