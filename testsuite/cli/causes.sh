# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's.
# Causes, live and from recordings. The diner's order 7 takes 100 ms longer to cook, and the scripts
# tell of episodes of known length within that time.

prepare() {
	needs root uprobes
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
}

# pipeline_with NAME LINE...: makes NAME.ntp of the sample, with more lines in its pipeline.
pipeline_with() {
	local name=$1
	shift
	awk -v lines="$(printf '\t%s\\n' "$@")" '/^}/ { printf "%s", lines } 1' \
		"$NTAP_SRCDIR/testsuite/samples/$name.ntp" >"$name.ntp"
}

# when_order_7_is_cooked CODE: `at(MS)` is that long after the kitchen heard of it.
when_order_7_is_cooked() {
	cat >>kitchen.ntp <<-SCRIPT
		global heard_ns
		function at(ms) { return heard_ns + ms * 1000000 }
		probe process("./diner").function("heard") { heard_ns = hit_ns() }
		probe process("./diner").function("cooked") { if (\$ticket == 7) { $1 } }
	SCRIPT
}

live() {
	run ntap --format json -c './diner 20 100' "$@"
	expect_status 0
	expect_json invariants
}

report() {
	run ntap report --format json "$@"
	expect_status 0
}

expect_findings() {
	expect_json "[.findings[] | [.cause, .count, .lost_ns / 1e6, .stage, .evidence]] | equals($1)"
}

cold_stove() {
	pipeline_with kitchen '# Light it earlier.' 'cause stove "a cold stove" in cooking by order'
	when_order_7_is_cooked '@episode("stove", at(10), at(70), sprintf("ring %d", 3), 7)'
}

test_finding_has_the_time_that_the_episode_covers() {
	prepare
	cold_stove
	live kitchen.ntp
	expect_findings '[["stove", 1, 60, "cooking", "ring 3"]]'
	expect_json '.findings[0] | [.words, .advice] | equals(["a cold stove", "Light it earlier."])'
	expect_json '.profiles[0].groups[0].tail.slowest | map(.causes | map(.lost_ns))
		| equals([[60000000], [], [], []])'
}

test_episode_with_another_key_or_stage_explains_nothing() {
	prepare
	pipeline_with kitchen 'cause stove "a cold stove" by order'
	when_order_7_is_cooked '@episode("stove", at(10), at(70), "ring 3", 8)'
	live kitchen.ntp
	expect_findings '[]'

	pipeline_with guest 'cause menu "a long menu" in choosing, eating'
	echo 'probe process("./diner").function("served") {
		@episode("menu", hit_ns() - 90000000 * ($ticket == 7), hit_ns(), "") }' >>guest.ntp
	live guest.ntp
	expect_findings '[]'
}

test_no_moment_is_counted_twice() {
	prepare
	pipeline_with kitchen 'cause stove "a cold stove"' 'cause cook.absent "no cook"'
	when_order_7_is_cooked '@episode("cook.absent", at(10), at(95), "out")
		@episode("stove", at(30), at(45), "ring 1"); @episode("stove", at(20), at(40), "ring 2")'
	live kitchen.ntp
	expect_findings '[["cook", 1, 60, "cooking", "out"], ["stove", 1, 25, "cooking", "ring 2"]]'
}

test_small_delay_is_no_finding_but_its_flight_carries_it() {
	prepare
	pipeline_with kitchen 'cause stove "a cold stove"'
	when_order_7_is_cooked '@episode("stove", at(10), at(11), "ring 3")'
	live kitchen.ntp
	expect_findings '[]'
	expect_json '.profiles[0].groups[0].tail.slowest[0].causes | map(.lost_ns) | equals([1000000])'
}

test_open_episode_explains_flights_until_it_is_closed() {
	prepare
	pipeline_with kitchen 'cause gas "no gas"'
	echo 'probe process("./diner").function("heard") {
		if ($ticket == 2) @episode("gas", hit_ns(), 0, "off")
		if ($ticket == 10 || $ticket == 12) @episode("gas", 0, hit_ns(), "off")
	}' >>kitchen.ntp
	run ntap --format json -c './diner 20 20000' kitchen.ntp
	expect_json '.findings | map([.cause, .count]) | equals([["gas", 8]])'
}

expect_one_waiting_for_gas() {
	expect_json '.findings | map([.cause, .count, .waiting]) | equals([["gas", 0, 1]])'
	expect_json '.profiles[0].stuck[0] as $stuck | $stuck.in_stage_ns - .findings[0].waiting_ns
		| within(499e6; 530e6)'
	expect_json '.profiles[0].stuck[0].causes[0].evidence | equals("off")'
}

test_flight_that_never_ends_is_blamed_for_its_time_so_far() {
	prepare
	pipeline_with guest 'cause gas "no gas" in waiting'
	echo 'global ordered_ns
		probe process("./diner").function("ordered") { ordered_ns = hit_ns() }
		probe timer.ms(500) { @episode("gas", ordered_ns + 500000000, 0, "off") }' >>guest.ntp
	run ntap --format json -T 2 -c './diner 1 3000000' guest.ntp
	expect_one_waiting_for_gas
	run ntap record -o run.ntr -T 2 -c './diner 1 3000000' guest.ntp
	report run.ntr
	expect_one_waiting_for_gas
	report --by size run.ntr
	expect_one_waiting_for_gas
}

test_recording_has_the_same_findings() {
	local options
	prepare
	cold_stove
	ntap record -o all.ntr -c './diner 20 100' kitchen.ntp
	ntap record --sample 1000000 -o few.ntr -c './diner 20 100' kitchen.ntp
	for options in all.ntr '--by order all.ntr' '--where order==7 all.ntr' few.ntr; do
		# shellcheck disable=SC2086
		report $options
		expect_findings '[["stove", 1, 60, "cooking", "ring 3"]]'
	done
	expect_json '.profiles[0].groups[0].tail.slowest[0].causes[0].lost_ns | equals(60000000)'
	report --where order!=7 all.ntr
	expect_findings '[]'
}

record_ends() {
	echo "exec ntap record -o kitchen.ntr -c './diner 200 100' kitchen.ntp" >inner.sh
	ntap record -o guest.ntr -c 'sh inner.sh' guest.ntp
}

test_join_takes_each_ends_causes_for_its_own_time() {
	prepare
	cold_stove
	pipeline_with guest 'cause waiter "a slow waiter" in waiting'
	echo 'probe process("./diner").function("served") {
		@episode("waiter", hit_ns() - 90000000 * ($ticket == 7), hit_ns(), "") }' >>guest.ntp
	record_ends
	report guest.ntr
	expect_findings '[["waiter", 1, 90, "waiting", ""]]'
	report guest.ntr kitchen.ntr
	expect_json '.findings[0] | [.pipeline, .cause, .lost_ns, .stage]
		| equals(["guest", "stove", 60000000, "cooking"])'
	expect_json '.profiles[0] | sum(.groups[] | stage("network").sum_ns) as $network
		| sum(.groups[].tail.slowest[].causes[] | select(.cause == "waiter").lost_ns)
		| within(0; $network + 1e6)'
}

test_episode_at_the_other_end_explains_the_network() {
	prepare
	pipeline_with guest 'cause hatch "a stuck hatch" in waiting by order' 'cause cpu "a CPU" in waiting'
	pipeline_with kitchen 'cause hatch "a stuck hatch" by order' 'cause cpu "a CPU"'
	when_order_7_is_cooked '@episode("hatch", at(10), at(70), "left", 7); @episode("cpu", at(70), at(99), "")'

	# The kitchen now begins as it is done, so its cooking is the network's time.
	sed -i 's/start process("..diner").function("heard")/start process(".\/diner").function("cooked")/' kitchen.ntp
	record_ends
	report guest.ntr kitchen.ntr
	expect_json '.findings | map([.cause, .count, .lost_ns, .stage]) | equals([["hatch", 1, 60000000, "network"]])'
}

# The kitchen sees an order only as it is done. Only of the even ones does it know when they came.
test_wait_for_an_end_that_polls_is_not_the_network() {
	prepare
	pipeline_with guest client
	cat >kitchen.ntp <<-'SCRIPT'
		probe seen = process("./diner").function("cooked") { ticket = $ticket }
		pipeline kitchen (ticket) {
			field order, cook
			identity order
			polls in hatch
			start seen at (ticket % 2 ? hit_ns() : heard_ns) { order = ticket; cook = 4 }
			optional stage hatch until seen { if (ticket % 2) next }
			stage plating until seen
			remote stage handing_over until seen
			cause nap "a nap" in handing_over by cook
			cause knife "a blunt knife" in plating by cook
		}
		profile kitchen
	SCRIPT
	when_order_7_is_cooked '@episode("nap", at(10), at(70), "", 4); @episode("knife", at(70), at(99), "", 4)'
	record_ends
	run ntap dump --format json guest.ntr kitchen.ntr
	expect_jsonl 'map([.order % 2, .hatch_ns, .network_ns, .network_or_poll_ns] | [.[0], (.[1:][] | . != null)]) | unique
		| equals([[0, true, true, false], [1, false, false, true]])'
	report guest.ntr kitchen.ntr
	expect_json '.findings | map([.cause, .count, .lost_ns, .stage]) | equals([["nap", 1, 60000000, "network_or_poll"]])'
}

test_intervals_share_no_finding() {
	prepare
	cold_stove
	run ntap --format json --interval 100ms -c './diner 20 20000' kitchen.ntp
	expect_jsonl '[.[].findings[].lost_ns] | equals([60000000])'
}

test_tapset_that_only_tells_of_episodes_comes_in_with_its_cause() {
	prepare
	mkdir tapsets
	echo 'probe process("./diner").function("served") {
		@episode("waiter", hit_ns() - 90000000 * ($ticket == 7), hit_ns(), "table " . "4") }' >tapsets/waiter.ntp
	pipeline_with guest 'cause waiter "a slow waiter" in waiting'
	live -I tapsets guest.ntp
	expect_findings '[["waiter", 1, 90, "waiting", "table 4"]]'

	# A machine that lacks the point of such a probe goes without that probe.
	echo 'declare kernel { trace no_such_event() }
		probe kernel.trace("no_such_event") { @episode("waiter", 1, 2, "") }' >>tapsets/waiter.ntp
	live --no-causes -I tapsets guest.ntp
	expect_json '.findings == [], (.profiles[0] | .completed == 20, .causes == [])'
	live -I tapsets guest.ntp
	expect_findings '[["waiter", 1, 90, "waiting", "table 4"]]'
}

# meal_with TAPSET_CODE START_POINTS END_CODE: a tapset's pipeline, since a script's own code always stays.
meal_with() {
	mkdir tapsets
	cat >tapsets/meal.ntp <<-TAPSET
		$1
		probe meal.order = process("./diner").function("ordered") { ticket = \$ticket; size = chosen_size }
		private global chosen_size
		probe process("./diner").function("chosen") { chosen_size = 42 }
		pipeline meal (ticket) {
			field size
			cause waiter "a slow waiter"
			start $2
			stage waiting until process("./diner").function("served") { ticket = \$ticket; $3 }
		}
	TAPSET
}

expect_meals_without_causes() {
	live --no-causes -I tapsets -e 'profile meal by size'
	expect_json '.profiles[0].groups | map([.by.size, .total.count]) | equals([[42, 20]])'
}

test_run_without_causes_needs_no_probe_whose_data_only_an_episode_reads() {
	prepare
	meal_with 'declare kernel { trace no_such_event() }
		private global called_ns, late_ns
		probe kernel.trace("no_such_event") { called_ns = hit_ns() }
		private function note_waiter() { late_ns = called_ns }
		private function blame_waiter() { from_ns = late_ns; if (from_ns) @episode("waiter", from_ns, hit_ns(), "") }' \
		meal.order 'note_waiter(); blame_waiter()'
	expect_meals_without_causes
}

test_run_without_causes_keeps_the_probes_of_the_way_that_it_takes() {
	prepare
	meal_with 'probe process("./diner").function("cooked") { @episode("waiter", 1, 2, "") }
		private global heard_size
		probe process("./diner").function("heard") { heard_size = 1 }
		probe meal.stamp = running.provider("absent").mark("order") { ticket = $arg1; size = heard_size }' \
		'meal.order?, meal.stamp?' ''
	expect_meals_without_causes
}

test_wall_time_in_an_episode_gets_a_warning() {
	prepare
	pipeline_with kitchen 'cause stove "a cold stove"'
	when_order_7_is_cooked '@episode("stove", at(0), gettimeofday_ns(), "")'
	live kitchen.ntp
	expect_stderr_has "an episode of 'stove' is left out: its times must be like those of hit_ns()"
	expect_findings '[]'
}

# From its totals, and again from its episodes and flights.
test_sample_of_a_released_incident_has_its_finding() {
	local options
	for options in '' --by=status; do
		# shellcheck disable=SC2086
		report $options "$NTAP_SRCDIR/testsuite/samples/format1-incident.ntr"
		expect_json '(.recordings[0].incident | test("^.total > 300ms., when 1 flight")),
			(.findings | map([.cause, .count, .lost_ns, .evidence]) | equals([["jam", 1, 350127214, "till 1"]]))'
	done
}
