# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's.
# `extend`, on pipelines that a tapset declares.

# The oven's one stage, `bake`, passes `mixed` 2 ms after its start, and ends 6 ms after that.
prepare() {
	needs root uprobes
	mkdir tapsets
	cat >tapsets/oven.ntp <<-'SCRIPT'
		pipeline oven (id) {
			field size
			start process("./oven").function("order") { id = $id; size = $size }
			stage bake until process("./oven").function("baked") { id = $id }
			cause gas "no gas" in bake
		}
	SCRIPT
	ln -sf "$NTAP_BUILDDIR/testsuite/bin/oven" .
	rise='before bake stage rise until process("./oven").function("mixed") { id = $id }'
	workload='./oven --orders 20 --mix-us 2000 --bake-us 6000'
}

# profile_with LINES [MORE_OF_THE_SCRIPT]
profile_with() {
	printf 'extend oven {\n%s\n}\nprofile oven %s\n' "$1" "${2-}" >mine.ntp
	run ntap -I tapsets --format json -c "$workload" mine.ntp
	expect_status 0
	expect_json invariants
}

test_new_stage_takes_the_first_part_of_the_time() {
	prepare
	profile_with "$rise"
	expect_json 'profile("oven").groups[0] | (.stages | map([.name, .count]) | equals([["rise", 20], ["bake", 20]])),
		(stage("rise").min_ns | within(2e6; 6e6)), (stage("bake").min_ns | within(6e6; 8e6))'
	run ntap -I tapsets -c './oven --mix-us 2000' -e "extend oven {
		# The dough rests.
		$rise
	} profile oven"
	expect_stdout_has 'The dough rests.'
}

test_flight_that_misses_the_new_mark_is_counted_as_before() {
	prepare
	workload+=' --unmixed 5'
	profile_with "$rise"
	expect_json '.profiles[0] | [.completed, .incomplete, .groups[0].stages[].count] | equals([20, 0, 15, 20])'
}

test_part_field_and_note_can_be_added() {
	prepare
	profile_with "${rise/stage rise/stage bake.rise}"'
		field is_late
		note process("./oven").function("mixed") { id = $id; is_late = $id >= 15 }' 'by is_late'
	expect_json '.profiles[0].groups | map([.by.is_late, .total.count]) | equals([[0, 15], [1, 5]])'
	expect_json '.profiles[0].groups[0] | stage("bake")
		| .min_ns >= 8e6, (.parts[0] | .name == "rise", (.min_ns | within(2e6; 6e6)))'
}

test_causes_can_be_added_and_the_old_ones_cover_the_new_stage() {
	prepare
	profile_with "$rise"$'\n''cause door "an open door" in bake' '
		global ordered_ns
		probe process("./oven").function("order") { ordered_ns = hit_ns() }
		probe process("./oven").function("baked") {
			@episode("gas", ordered_ns + 1000000, ordered_ns + 2000000, "")
			@episode("door", ordered_ns, ordered_ns + 1000000, "")
			@episode("door", hit_ns() - 3000000, hit_ns(), "")
		}'
	expect_json '.findings | map([.cause, .stage, .lost_ns]) | equals([["door", "bake", 60e6], ["gas", "rise", 20e6]])'
}

test_tapsets_extension_applies_wherever_the_pipeline_is_used() {
	prepare
	echo "extend oven { $rise }" >tapsets/mine.ntp
	run ntap -I tapsets -p4 -m bundle -e 'profile oven'
	expect_status 0
	run ntaprun --format json -c "$workload" bundle.nto
	expect_json '.profiles[0].groups[0].stages | map(.name) | equals(["rise", "bake"])'
}

test_run_that_lacks_the_stage_is_compared_with_the_whole() {
	prepare
	workload='./oven --orders 300 --at-once 3 --mix-us 2000 --bake-us 1000'
	ntap record -I tapsets -o plain.ntr -c "$workload" -e 'profile oven'
	ntap record -I tapsets -o split.ntr -c "$workload" -e "extend oven { $rise } profile oven"
	run ntap report --format json split.ntr
	expect_json '.profiles[0].groups[0] | stage("bake").min_ns < 3e6'
	run ntap compare --format csv plain.ntr split.ntr
	expect_status 0
	expect_stderr_has 'Not every run has the stages of split.ntr, so rise is counted in bake.'
	expect_stdout_has ',bake,'
	expect_stdout_lacks ',rise,'
	run ntap compare --format json split.ntr plain.ntr
	expect_json '[.. | objects | select(.name == "bake") | .base_mean_ns, .mean_ns] | length > 0 and min >= 3e6'
}

test_extended_end_is_joined() {
	needs root uprobes
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
	cat "$NTAP_SRCDIR"/testsuite/samples/{guest,kitchen}.ntp - >both.ntp <<-'SCRIPT'
		extend guest {
			before eating stage tasting until process("./diner").function("served") { ticket = $ticket }
		}
		extend kitchen {
			before cooking stage reading until process("./diner").function("heard") { ticket = $ticket }
		}
	SCRIPT
	ntap record -o both.ntr -c './diner 40 100' both.ntp
	run ntap report --format json --join both.ntr
	expect_json 'invariants, (.profiles[0] | (.join.matched | equals(40)), (.groups[0].stages | map(.name)
		| equals(["choosing", "reading", "cooking", "network", "unjoined", "tasting", "eating"])))'
}
