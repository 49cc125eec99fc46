# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# How each view shows findings whose times are known, and a recording over time or by class.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

cold_oven=$NTAP_SRCDIR/testsuite/samples/cold_oven.ntp
orders='./oven --orders 40 --mix-us 20000'

# record FILE [OPTION...]
record() {
	needs root uprobes
	ntap record -o "$@" -c "$orders" "$cold_oven"
}

test_report_opens_with_the_finding_and_full_adds_the_rest() {
	needs root uprobes
	run ntap -c "$orders" "$cold_oven"
	[[ $(head -n 1 stdout) == '1. 10 flights lost 150 ms, '*'% of all time, to cold butter.'* ]] ||
		fail "the finding is not first"
	expect_stdout_has 'Evidence: <pack '
	expect_stdout_has 'What to try: Take it out of the fridge earlier.'
	expect_stdout_has 'unexplained'
	expect_stdout_has 'If that is too long: Use a larger bowl.'
	expect_stdout_lacks '== oven'
	LC_ALL=C run ntap --full -c "$orders" "$cold_oven"
	expect_stdout_has 'to cold butter.'
	expect_stdout_has '== oven'
}

test_many_groups_fit_one_screen() {
	record run.ntr
	run ntaprun report --by id run.ntr
	(($(wc -l <stdout) <= 50)) || fail "it has $(wc -l <stdout) lines"
	expect_stdout_has "--full adds $((40 - $(grep -c '^id=' stdout))) groups"
	run ntaprun report --by id --full run.ntr
	(($(grep -c '^id=' stdout) == 40)) || fail "--full lacks some groups"
}

test_json_csv_and_dump_agree() {
	record run.ntr
	run ntap report --format json run.ntr
	expect_json '.findings | map([.cause, .count, .lost_ns, .stage, (.pieces | length)])
		| equals([["butter", 10, 150000000, "mix", 2]])'
	expect_json '.profiles[0] | sum(.groups[].total.sum_ns) - .unexplained_ns | equals(150000000)'
	run ntap report --format csv run.ntr
	expect_stdout_has ',butter=150000000,butter=10,butter=0,butter=mix,'
	run ntap dump --format json run.ntr
	expect_jsonl 'map(select(.cause) | [.id, .cause, .lost_ns, .causes[].lost_ns])
		| equals([range(20; 30) | [., "butter", 15000000, 15000000]])'
	run ntap dump --where 'id == 21' run.ntr
	expect_stdout_has ',butter,15000000,"<pack 1>, ""salted""",butter=15000000'
}

test_compare_says_which_are_new_and_gone() {
	record butter.ntr
	record whisk.ntr -G butter=0
	run ntap compare --format json whisk.ntr butter.ntr whisk.ntr
	expect_json '.runs | map(.causes | map([.cause, .change, .finding.lost_ns, .base_finding.lost_ns]))
		| equals([[["butter", "new", 150000000, null], ["whisk", "gone", null, 100000000]],
			[["whisk", "in_both", 100000000, 100000000]]])'
	run ntap compare whisk.ntr butter.ntr
	expect_stdout_has 'New: in oven, 10 flights lost 150 ms'
	expect_stdout_has "Gone: in the base's oven, 10 flights lost 100 ms"
	run ntap compare --format html whisk.ntr butter.ntr
	expect_stdout_has '<b>New:</b> in oven, 10 flights lost 150 ms'

	# A recording that did not look for a cause cannot show that it was not there.
	run ntap compare --format json "$NTAP_SRCDIR/testsuite/samples/format1-oven.ntr" butter.ntr
	expect_json '.runs[0].causes | map(.change) | equals(["uncertain"])'
}

test_page_has_the_finding_as_its_headline() {
	record run.ntr
	run ntap report --format html run.ntr
	[[ $(grep '<h1>' stdout) == "<h1>10 flights lost <data value='150000000'>150 ms</data> to <mark>cold butter</mark></h1>" ]] ||
		fail "the headline is wrong"
	expect_stdout_has '&#60;pack 1&#62;'
	expect_stdout_lacks '<pack'
}

test_timeline_has_a_track_for_the_cause() {
	needs root uprobes
	ntap record -o run.ntr -c "$orders --at-once 10" "$cold_oven"
	run ntap dump --format trace run.ntr
	expect_json '[.traceEvents[] | select(.cat == "flight" and .args.causes)]
		| (map(.args.fields.id) | equals([range(20; 30)])), (.[0].name | equals("size=4K (butter)"))'
	expect_json '[.traceEvents[] | select(.cat == "cause")]
		| (map(.name) | unique | equals(["cold butter"])), (length | equals(2)),
			(sum(.[].args.count) | equals(10))'
}

test_top_shows_a_finding_while_it_lasts_and_afterwards() {
	needs root uprobes
	run ntap top --interval 0.1 -c "$orders --linger-ms 300" "$cold_oven"
	grep -qE '^[0-9]+ flights? lost .* to cold butter: <pack' stdout || fail "no interval has it"
	expect_stdout_has 'earlier: 10 flights lost 150 ms'
}

test_intervals_of_a_recording_add_up_and_place_the_finding() {
	record run.ntr
	run ntap dump --format json run.ntr
	mv stdout flights
	run ntap report --interval 100ms --format json run.ntr
	expect_jsonl '(map(.interval) == [range(1; length + 1)]), (length >= 8), (.[] | sums_agree),
		(sum(.[].profiles[0].completed) | equals(40)), (sum(.[].findings[].lost_ns) | equals(150000000)),
		(.[:-1] | map(.duration_ns, .profiles[0].active_ns) | unique | equals([100000000]))'
	expect_jsonl "$(jq -s 'map(select(.cause).start_unix_ns)' flights) as \$starts | .[]
		| .start_unix_ns as \$from | (\$from + .duration_ns) as \$to | sum(.findings[].count)
		| equals(\$starts | map(select(. >= \$from and . < \$to)) | length)"
	run ntap report --interval 100ms --from 0.1 --to 0.4 --format csv run.ntr
	[[ $(grep -c '^profile,' stdout) == 1 && $(grep -c ',size=512,total,' stdout) == 3 ]] ||
		fail "there are not three intervals under one header"
	run ntap report --interval 100ms run.ntr
	grep -qE '^ +0\.1 +[0-9:.]{10} +[0-9]+ .* mix \(' stdout || fail "no row for the second interval"
	expect_stdout_has 'to cold butter: <pack'
	run ntap report --interval 100ms --full run.ntr
	expect_stdout_has 'oven (interval 8, from '
	run ntap report --interval 1 --format html run.ntr
	expect_status 2
	expect_stderr_has 'its heat map shows the recording over time'
}

test_classes_round_up_to_a_power_of_two() {
	record run.ntr
	run ntap report --by id:class --format json run.ntr
	expect_json '.profiles[0].groups | map([.by.id_up_to, .total.count])
		| equals([[0, 1], [1, 1], [2, 1], [4, 2], [8, 4], [16, 8], [32, 16], [64, 7]])'
	run ntap report --by size:class run.ntr
	expect_stdout_has 'size_up_to=4K: 40 flights'
	run ntap report --by machine:class run.ntr
	expect_status 2
	expect_stderr_has "'machine' is text, and only numbers have classes"
	run ntap report --by size:big run.ntr
	expect_status 2
	expect_stderr_has "--by takes FIELD or FIELD:class, not 'size:big'"
}
