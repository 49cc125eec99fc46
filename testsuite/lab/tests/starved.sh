# shellcheck shell=bash
# A driver's worker is kept off its processor, and the wait must show in that end's nstack stage.
# Two messages arrive 300 ms apart and are read together, so each must keep its own arrival.

: "${disk=}"

# The one queue's host worker runs on processor 0, and the target's where packets are received.
receive_on() {
	echo "$1" >/sys/class/net/lo/queues/rx-0/rps_cpus
}

# Within the 950 ms for which the scheduler lets a real-time task starve others.
hog() {
	# shellcheck disable=SC2016 # The inner shell expands them.
	taskset -c "$1" chrt -f 50 bash -c \
		'end=$((${EPOCHREALTIME/./} + 850000)); while ((${EPOCHREALTIME/./} < end)); do :; done'
}

# two_reads PROCESSOR: they are left running.
two_reads() {
	taskset -pc "$1" $$ >/dev/null
	reads 1 8192 &
	sleep 0.3
	reads 1 8192 skip=100 &
}

starve_target() {
	hog 1 &
	taskset -pc 0 $$ >/dev/null
	sleep 0.1
	two_reads 0
	wait
}

starve_host() {
	two_reads 1
	sleep 0.1
	hog 0
	wait
}

# starved DEVICE_MS WORKLOAD END STAGE
starved() {
	connect -d "$1" -o nr_io_queues=1
	trap 'in_guest receive_on 0' EXIT
	in_guest receive_on 2
	in_guest reads 2
	profile -G size=8K -- "$2"
	expect 'both_ends(none_lost, tallies([{op: "read", size: 8192, count: 2}]))'
	expect_timing "$3.groups[0] | stage(\"$4\")
		| (.min_ns | within(150 | ms; 700 | ms)), (.max_ns - .min_ns | within(200 | ms; 450 | ms))"
	expect_timing "target.groups[0] | stage(\"target_subsystem\").max_ns | within($1 | ms; $1 + 60 | ms)"
}

test_starved_target_worker_shows_in_nstack_submission() {
	starved 5 starve_target target nstack_submission
}

test_starved_host_worker_shows_in_nstack_completion() {
	starved 700 starve_host host nstack_completion
	expect_timing 'host.groups[0] | stage("fabric").max_ns | within(700 | ms; 800 | ms)'
}
