# shellcheck shell=bash
# The causes in the CPUs and the connection, each found where it was injected.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_net.sh
source "${BASH_SOURCE[0]%/*}/../injections_net.sh"

: "${disk=}"

to_target='127\.0\.0\.1:[0-9]+ -> 127\.0\.0\.1:4420 \(queue 1\)'
to_host='127\.0\.0\.1:4420 -> 127\.0\.0\.1:[0-9]+ \(queue 1\)'

one='-d 1 -o nr_io_queues=1'
hog='CPU 0 was held by hog \(pid [0-9]+\) while the'

test_each_cause_is_named_with_its_evidence() {
	runs_on 6.12
	expect_cases tcp \
		"none | $one | load read 1048576 32 600" \
		"none | $one | load write 1048576 32 600" \
		"behind_large_io | $one | under_large_ios write:1048576:8 load read 4096 1 1000 | writes of [0-9]+K were ahead on queue 1 of nqn" \
		"cpu_wait | $one | under_hog 200 load read 4096 4 1000 | $hog (host|target)'s worker waited" \
		"retransmit | $one | under_loss 5 load read 4096 8 1000 | (time-out|fast retransmit|a gap in the data) on ($to_target|$to_host)" \
		"socket_full | $one | under_small_window 32768 load write 131072 2 1000 | zero window.* on $to_target"

	# Only the small I/Os wait behind large ones, and an I/O loses a whole turn of the hog.
	expect_json '[.findings[] | select(.cause == "behind_large_io").shared.size] | unique | equals([4096])' case2.json
	cp case3.json result.json
	expect_timing '[.findings[] | select(.cause == "cpu_wait").worst_ns] | max | within(170 | ms; 650 | ms)'
}

test_evidence_tells_the_variations_apart() {
	needs long
	expect_cases tcp \
		"none | -d 30 -o nr_io_queues=1 | load read 4096 3" \
		"behind_large_io | $one | under_large_ios read:1048576:8 load read 4096 1 1500 | reads of [0-9]+K were ahead" \
		"cpu_wait | $one | under_target_hog 200 load write 131072 2 | CPU 1 was held by hog .* the (target's worker|softirq) waited" \
		"cpu_wait | $one | under_softirqs 2000 load read 4096 1 | CPU 0 was held by interrupts and softirqs" \
		"socket_full | $one | under_slow_link 200 load write 1048576 16 | full send buffer on $to_target" \
		"socket_full | $one | under_small_send_buffer 16384 load read 131072 2 | full send buffer on $to_host" \
		"retransmit | $one | under_loss_from target 10 load read 131072 4 | on $to_host"
}

test_causes_over_rdma() {
	needs long
	expect_cases rdma \
		"cpu_wait | -t rdma $one | under_hog 200 on_cpu 0 load read 4096 4 3000 | $hog" \
		"retransmit | -t rdma $one | under_loss 5 load read 4096 1 3000 | time-out on 192[.]0[.]2[.][12]:[0-9]+ -> 192[.]0[.]2[.][12]:[0-9]+ .queue 1."
}

# The reads outlive the run.
read_into_a_dead_link() {
	shape add 'loss 100%'
	start_reads 2
	pause 2000
}

test_ios_that_are_stuck_on_a_dead_link() {
	needs long
	connect -o nr_io_queues=1
	profile -- read_into_a_dead_link
	in_guest shape delete
	expect_first retransmit "time-out on $to_target"
	expect '.findings[0] | [.count, .waiting, .stage] | equals([0, 2, "fabric"])'
}

# The target's worker runs where packets arrive, and a disk with no delay completes there.
read_on_each_cpu() {
	echo 2 >"/sys/block/$(paths)/queue/rq_affinity"
	receiving_on 1 taskset -c 0 dd if="$disk" of=/dev/null iflag=direct status=none bs=4k count=3
	receiving_on 0 taskset -c 1 dd if="$disk" of=/dev/null iflag=direct status=none bs=4k count=5
}

test_cpus_that_submit_and_complete() {
	runs_on 6.12
	connect
	compile -e 'profile nvme_tcp_host by submit_cpu, complete_cpu  profile nvme_tcp_target by submit_cpu, complete_cpu'
	profile -- read_on_each_cpu
	expect 'host | tallies([{submit_cpu: 0, complete_cpu: 0, count: 3}, {submit_cpu: 1, complete_cpu: 1, count: 5}])'
	expect_timing 'target | tallies([{submit_cpu: 1, complete_cpu: 1, count: 3}, {submit_cpu: 0, complete_cpu: 0, count: 5}])'
}
