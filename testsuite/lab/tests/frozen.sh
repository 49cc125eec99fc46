# shellcheck shell=bash
# I/Os that never finish are in no histogram, so the report must show where they wait.

# stall COMMAND...: 5 reads finish, COMMAND stops the target, and 4 more get stuck.
stall() {
	reads 5
	"$@"
	start_reads 4
	sleep 1.5
}

# expect_stuck END STAGE
expect_stuck() {
	expect "$1 | ([.completed, .in_flight, .stuck_count, (.stuck | length)] | equals([5, 4, 4, 4])),
		([.waiting[] | select(.count > 0) | {stage, count}] | equals([{stage: \"$2\", count: 4}])),
		(.waiting[] | select(.count > 0).oldest_ns | within(1400 | ms; 120000 | ms)),
		(.stuck[] | (.stage | equals(\"$2\")), (.fields.op | equals(\"read\")),
			(.age_ns as \$age | .in_stage_ns | within(1000 | ms; \$age)))"
}

test_ios_wait_in_fabric_and_target_subsystem_for_a_frozen_disk() {
	connect -b pausable
	profile -- stall dmsetup suspend --noudevsync pausable
	expect_stuck host fabric
	expect_stuck target target_subsystem
	expect 'host.stuck[].last_stage | equals("nvme_tcp_submission")'
}

# Each format keeps its flights in another order.
test_bundles_of_each_format_show_what_is_stuck() {
	local sample
	connect -b pausable
	for sample in format1-nvme_tcp_stages format2-transfers format{3,4,5}-nvme_tcp_stages; do
		xz -dc "$NTAP_SRCDIR/testsuite/samples/$sample.nto.xz" >script.nto
		profile -- stall dmsetup suspend --noudevsync pausable
		in_guest dmsetup resume --noudevsync pausable
		expect '.profiles[] | [.stuck[].fields.size] | equals([4096, 4096, 4096, 4096])'
	done
}

test_ios_wait_in_fabric_for_a_target_that_hears_nothing() {
	needs long
	connect
	profile -- stall tc qdisc add dev lo root netem loss 100%
	expect_stuck host fabric
	expect 'target | [.started, .in_flight] | equals([5, 0])'
}
