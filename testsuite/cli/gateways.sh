# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# Three hops, in each view, on made-up recordings. The host's field `last` is the replica that it waited for.

all=(replica1.ntr host.ntr replica0.ntr gateway.ntr)
local_ios=0 slow_ios=0

make_mirror() {
	"$NTAP_BUILDDIR/testsuite/bin/make_mirror" "$@"
	ntap dump --format json host.ntr >truth.json
	local_ios=$(jq -s 'map(select(.last == -1)) | length' truth.json)
	slow_ios=$(jq -s 'map(select(.last == 1)) | length' truth.json)
}

test_report_names_the_replica_that_writes_wait_for() {
	make_mirror 500
	run unprivileged ntap report --format json "${all[@]}"
	expect_json "invariants, (.profiles | length | equals(1)), (.profiles[0].join.onward
		| [.pipeline, .followed, .unfollowed, .unclaimed, .join.matched, .servers[0].fields.nqn, .servers[0].count]
		| equals([\"initiator\", 500 - $local_ios, $local_ios, 0, 500 - $local_ios, \"<south>\", $slow_ios]))"
	expect_json '.profiles[0] | group({op: "write"}).most_time | [.stage, .part] | equals(["far_storing", "drive"])'
	expect_json '.findings[0] | [.cause, .stage] | equals(["stall", "far_storing"])'
	run ntap report "${all[@]}"
	expect_stdout_has "Followed $((500 - local_ios)) I/Os on through initiator, and $local_ios not"
	expect_stdout_has 'nqn="<south>"'
	run ntap report --format csv "${all[@]}"
	expect_stdout_has ",$((500 - local_ios)),$local_ios,$((500 - local_ios))"
	run ntap report --format html "${all[@]}"
	expect_stdout_has '<b>onward network</b>'
	expect_stdout_lacks '<south>'
}

test_onward_names_group_and_filter() {
	make_mirror 500
	run ntap report --format json --by far_machine --where 'far_storing > 1ms' "${all[@]}"
	expect_json ".profiles[0].groups | map([.by.far_machine, .total.count]) | equals([[\"replica1\", $slow_ios]])"
	run ntap report --format json --interval 50ms "${all[@]}"
	expect_jsonl "map(.profiles[0].join.onward.followed) | add | equals(500 - $local_ios)"
}

test_dump_says_how_far_each_io_was_followed() {
	make_mirror 500
	run ntap dump --format json host.ntr gateway.ntr replica0.ntr
	expect_jsonl 'map([.last, .onward_nqn, .far_machine, .onward_unjoined_ns != null, .onward_match == "matched"]) | unique
		| equals([[-1, null, null, false, false], [0, "north", "replica0", false, true], [1, "<south>", null, true, false]])'
	expect_jsonl 'map(select(.last == -1).onward_match) | unique | equals(["not_followed"])'
}

test_timeline_draws_all_four_flights_of_an_io() {
	make_mirror 200
	ntap dump --format trace "${all[@]}" >trace.json
	jq -L "$NTAP_SRCDIR/testsuite/lib" 'include "report"; include "trace"; [slices_nest,
		([flights] | group_by(.args.fields.serial) | map(length) | group_by(.) | map([.[0], length])
			| equals([[2, '"$local_ios"'], [4, 200 - '"$local_ios"']])),
		([events("s") | select(.name == "forward")] | length | equals(200 - '"$local_ios"'))]' trace.json >claims.json
	expect_json '.[]' claims.json
}

test_stall_beyond_the_gateway_is_shown_in_its_stage() {
	make_mirror 500
	ntap dump --format json --where 'far_storing > 20ms' "${all[@]}" >stalled.json
	from=$(jq -s '(.[0].start_ns - 1e14) / 1e9 + 0.008' stalled.json)
	run ntap report --format json --from "$from" --to "$(jq -n "$from + 0.002")" "${all[@]}"
	expect_json '.profiles[0].waiting | max_by(.oldest_ns).stage | equals("far_storing")'
}

test_sampled_gateway_is_not_followed_and_says_so() {
	make_mirror 500 2
	run ntap report --format json "${all[@]}"
	expect_json '(.profiles | map([.pipeline, .join.onward]) | sort | equals([["host", null], ["initiator", null]])),
		([.losses[].kind] | equals(["sampled_gateway"]))'
}
