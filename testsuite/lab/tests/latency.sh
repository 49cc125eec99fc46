# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in claims is jq's.
# Delays of a known size are put in known places, and the report must find them there.

# matches_fio WORKLOAD...
matches_fio() {
	connect -d 20
	profile -- "$@"
	expect counts_match_fio
	expect 'each_job((.host, .target | passed_its_stages), waited_for_device(20))'
	expect 'each_job(.target | waited_for_drive(20))'
	expect_timing 'each_job(mean_matches_fio)'
}

test_counts_and_means_match_fio_at_depth_1() {
	runs_on 6.1 newest newest-rt
	matches_fio fio_jobs 1 50
}

test_counts_and_means_match_fio_at_depth_32() {
	needs long
	runs_on 6.1 newest-rt
	matches_fio fio_threads 32 40
}

# finds_device_delay DEPTH COUNT BASE_MS TOLERANCE_MS
finds_device_delay() {
	connect -d "$3"
	profile -- fio_jobs "$1" "$2"
	expect counts_match_fio
	mv result.json before.json
	in_guest fabric down
	connect -d $(($3 + 20))
	profile -- fio_jobs "$1" "$2"
	expect counts_match_fio
	jq -s '.[0] + {before: .[1]}' result.json before.json >both.json
	mv both.json result.json
	expect_timing "$4"' as $tolerance | .before as $before
		| .profiles[] | .pipeline as $pipeline | .groups[] | .by as $by
		| .stages[].name as $stage
		| (if $stage == "fabric" or $stage == "target_subsystem" then 20 else 0 end) as $added
		| typical_ms($stage) - ($before | profile($pipeline) | group($by) | typical_ms($stage))
		| about("\($by) \($stage), ms more"; within($added - $tolerance; $added + $tolerance))'
}

test_slower_device_shows_in_its_stages_alone_at_depth_1() {
	runs_on 6.12 newest-rt
	finds_device_delay 1 40 5 3
}

# With a quicker device the emulated processors would be the bottleneck, and slowing it would
# shorten the other stages' queues.
test_slower_device_shows_in_its_stages_alone_at_depth_32() {
	needs long
	finds_device_delay 32 256 150 7
	expect_timing 'each_job(mean_matches_fio)'
}

# finds_network_delay DEPTH COUNT: 20 ms each way.
finds_network_delay() {
	connect -d 5
	in_guest tc qdisc add dev lo root netem delay 20ms limit 10000
	profile -- fio_jobs "$1" "$2"
	expect counts_match_fio
	expect 'each_job(about("fabric"; .host | typical_ms("fabric") | within(44; infinite)))'
}

test_network_delay_shows_in_fabric_at_depth_1() {
	runs_on 6.1 newest-rt
	finds_network_delay 1 25
	expect_timing 'each_job(
		about("target_subsystem"; .target | typical_ms("target_subsystem") | within(4.9; 8)),
		if is_r2t_write then
			about("two round trips"; .host | typical_ms("fabric") | within(83; infinite)),
			about("write_data"; .target | typical_ms("write_data") | within(39; infinite))
		else
			about("one round trip"; .host | typical_ms("fabric") | within(44; 52))
		end)'
}

test_network_delay_shows_in_fabric_at_depth_32() {
	needs long
	finds_network_delay 32 192
	expect_timing 'each_job(.target | typical_ms("target_subsystem") | within(4.9; 15))'
}

# crowd SCHEDULER: 48 readers, one read each at a time.
crowd() {
	echo "$1" >"/sys/block/$(paths)/queue/scheduler"
	fio_threads 48 25 read:4096
}

# submission_share SCHEDULER QUEUE_SIZE LOW HIGH
submission_share() {
	connect -d 40 -o "nr_io_queues=1,queue_size=$2"
	profile -- crowd "$1"
	expect counts_match_fio
	expect_timing "each_job(mean_matches_fio,
		about(\"target_subsystem\"; .target | typical_ms(\"target_subsystem\") | within(39; 50)),
		about(\"share of submission\"; .host
			| sum(.stages[] | select(.name | IN(\"blk_submission\", \"nvme_tcp_submission\")).sum_ns)
			/ .total.sum_ns | within($3; $4)))"
}

test_roomy_queue_takes_little_time_in_submission() {
	needs long
	submission_share none 128 0 0.2
}

# Two readers in three find no tag.
test_crowded_queue_moves_time_into_submission() {
	submission_share none 16 0.45 0.8
}

test_crowded_queue_with_a_scheduler_moves_time_into_submission() {
	needs long
	submission_share mq-deadline 16 0.45 0.8
}
