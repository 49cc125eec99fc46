# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's, or jq's.
# report and compare as HTML: real recordings, and what a real browser makes of the pages.

sample=$NTAP_SRCDIR/testsuite/samples/format1-oven.ntr

prepare() {
	needs root uprobes
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
	cat "$NTAP_SRCDIR"/testsuite/samples/{guest,kitchen}.ntp >both.ntp
}

# record FILE ORDERS COOKING_US [DISH], with any options in $options
record() {
	printf '%q ' exec ./diner "${@:2}" >diner.sh
	# shellcheck disable=SC2086
	run ntap record ${options-} -o "$1" -c 'bash diner.sh' both.ntp
	expect_status 0
}

# browse COMMAND ARGUMENT...: leaves {json, page} in the file `both`: what the command prints as
# JSON, and the facts that testsuite/lib/page_facts.html finds in its HTML.
browse() {
	local browser flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update
		--allow-file-access-from-files --user-data-dir="$PWD/browser")

	browser=$(command -v chromium || command -v chromium-browser) || skip "needs chromium"
	((EUID != 0)) || flags+=(--no-sandbox)
	run ntap "$@" --format json -o answer
	run unprivileged ntaprun "$@" --format html -o page.html
	expect_status "${expected_status-0}"
	cp "$NTAP_SRCDIR/testsuite/lib/page_facts.html" .
	"$browser" "${flags[@]}" --dump-dom "file://$PWD/page_facts.html" 2>browser.log |
		grep '^{"' >facts || fail "the browser gave no facts: $(tail -n 5 browser.log)"
	jq -s '{json: .[0], page: .[1]}' answer facts >both
	expect_sound_page
}

expect() {
	expect_json "$1" both
}

expect_sound_page() {
	expect '.page | .elements - ("html head meta title style body main header footer nav section
		article details summary figure figcaption h1 h2 h3 h4 p div span a b i small code mark data
		ul li dl dt dd table thead tbody tr th td svg path" | [scan("\\w+")]) | equals([])'
	expect '.page | .attributes - ("lang charset http-equiv name content class id style title href
		open value role aria-label aria-hidden viewBox preserveAspectRatio d" | [scan("\\S+")])
		| equals([])'
	expect '.page | [.stray_links, .fetched] | equals([[], 0])'
	expect '.page.policy | startswith("default-src \u0027none\u0027;")'
	! grep -Eq 'url\(|@import|://' page.html || fail "the page refers to something outside it"
	expect '.page.overflow | equals([0, 0])'
	expect '.page | .light.paper - .light.ink > 150 and .dark.ink - .dark.paper > 150'
}

test_a_joined_page_has_the_figures_of_the_json_report() {
	local groups='(.json.profiles[0].groups | sort_by(-.total.sum_ns)) as $groups'
	prepare
	record run.ntr 400 2000
	browse report --join run.ntr
	expect '.page.headlines | length == 1 and (.[0] | test(" took [0-9.]+ m?s, and lost most in "))'
	expect "$groups"' | (.page.stages | map(map([.name] + .ns))) | equals($groups
		| map((.stages | map(select(.count > 0))) + [.total + {name: "total"}]
			| map([.name, .mean_ns, .p50_ns, .p99_ns, .p999_ns, .max_ns])))'
	expect '.page.text as $text | .json.profiles[0].groups[]
		| "Most time is in \(.most_time.stage)", "lose most time in \(.tail.slowest_percent.stage)"
		| inside($text)'
	expect '.page.stages[0][1] | .name == "cooking" and .ns[1] >= 1960000'
	expect "$groups"' | .page.tails | map(.[-1].ns) | equals($groups
		| map([.tail | .median, .slowest_percent, .outliers | values.total_ns]))'
	expect "$groups"' | .page.slowest | map(map([.total_ns, .rows[].ns[0]]))
		| equals($groups | map(.tail.slowest | map([.total_ns, (.stages[].ns | values)])))'
	expect '.page | (.codes | index("order=7") != null), (.mapped | equals([300, 100]))'
	expect '.page.accounts | [.started, .completed, .incomplete, .matched, .unmatched]
		| equals([400, 400, 0, 400, 0])'
	expect '.page.paths[0] | map([.name, .legs[].name]) | equals(
		[["guest", "choosing", "eating"], ["network", "network", "network"], ["kitchen", "cooking"]])'
	expect "$groups"' | .page.paths[1][2].legs[0].share
		- ($groups[0] | stage("cooking").sum_ns / .total.sum_ns) | fabs | within(0; 0.003)'
}

test_one_end_is_exact_and_its_map_is_of_the_sample() {
	local sampled
	prepare
	cp "$NTAP_SRCDIR/testsuite/samples/guest.ntp" both.ntp
	options='--sample 8 --slower-than 100ms' record run.ntr 400 0
	sampled=$(ntap dump --format json run.ntr | jq -s 'map(select(.sampled)) | length')
	browse report run.ntr
	expect '.page.paths[0] | map(.name) | equals(["guest", "network and other end"])'
	expect '.page.accounts.completed | equals(400)'
	expect ".page.mapped | add | equals($sampled)"
	expect '.page.text | contains("of the 300 flights, which are those recorded one by one"),
		contains("record the other end too")'
	expect '.page.text | contains("waiting: For the <i>kitchen</i> & its \"cook\".")'
}

# Its two groups ran side by side for 2.1 s, so a column of their maps is 17 or 34 ms.
test_the_slowest_flight_is_on_the_map_and_stuck_ones_are_flagged() {
	TZ=UTC browse report --where 'total > 0' "$sample"
	expect '.json.start_unix_ns as $start | .page.highest as $read
		| .json.profiles[0].groups | sort_by(-.total.sum_ns) | to_entries[]
		| $read[.key] as $cell | .value.tail.slowest
		| ($cell.total_ns / .[0].total_ns | within(0.94; 1.06)),
		(map(.start_unix_ns - $start - $cell.began_ns | fabs) | min | within(0; 20000000)),
		(map(fmod(.start_unix_ns / 1e9; 86400) - $cell.second_of_day | fabs) | min | within(0; 0.02))'
	expect '.page.paths[0] | map([.name, .legs[].name]) | equals([["oven", "mix", "bake"]])'
	expect '.page.headlines | equals(["2 flights stuck; the oldest waits in bake"])'
	expect '.page.accounts["in flight at the end"] == .json.profiles[0].in_flight'
}

test_failures_are_the_headline() {
	needs root uprobes
	ntap record -o run.ntr -c './oven --orders 20' "$NTAP_SRCDIR/testsuite/samples/burnt.ntp"
	browse report run.ntr
	expect '.page | [.headlines, .leads] | equals([["10 of 20 flights failed (50.0%)"], ["10 with errno=EIO(5)."]])'
	expect '.page.accounts.failed | equals(10)'
	expect '.page.text | contains("size=512 10 failed"), contains("failed10flights/s0bandwidth0 B/s"),
		([scan(" failed began")] | length | equals(4))'
}

test_time_that_a_join_cannot_split_has_its_own_lane() {
	prepare
	sed -i '/^pipeline kitchen/,$s/ticket = $ticket/if ($ticket == 7) next; &/' both.ntp
	record run.ntr 20 2000
	browse report --join --by '' run.ntr
	expect '.page.paths[0] | map([.name, .legs[].name]) | equals([["guest", "choosing", "eating"],
		["network", "network", "network"], ["kitchen", "cooking"], ["network or other end", "unjoined"]])'
	expect '.page.text | contains("of the time is that of 1 flight with no partner")'
}

test_a_comparison_has_the_ranking_of_the_json_one() {
	prepare
	record base.ntr 100 100
	record slow.ntr 100 30000
	expected_status=1 browse compare --join --by '' --fail-above 1.5 base.ntr slow.ntr base.ntr
	expect '.page.headlines | (.[0] | test("^Slower: cooking adds [0-9.]+ ms$")),
		(.[1] | equals("No difference beyond noise"))'
	expect '.page.leads == (.json.runs | map(.verdict))'
	expect '.json.runs as $runs | .page.rankings | map(map([.name] + .ns)) | equals($runs
		| map(.groups[0] | .stages + [.total] | map([.name, .added_ns, .base_mean_ns, .mean_ns])))'
	expect '.page.rankings | map(.[0].cells[0]) | equals(["▲ slower", "≈ noise"])'
	expect '.page.warnings as $shown | .json.runs[0].notes | any(.kind == "rate"), (map(.message) - $shown == [])'
	expect '.page.warnings[0] | test("^Failed: .* above --fail-above 1.5")'
}

test_hostile_names_stay_text_and_damage_is_flagged() {
	local dish=$'=1;"a",\'b\'\n\e[31m</code><script>alert(1)</script><img src=x>&amp;\xff\xe2\x80\xae'
	local file="<b onclick='x'>\".ntr"
	prepare
	record whole.ntr 20 0 "$dish"
	head -c -10 whole.ntr >"$file"
	browse report --join --by dish --where 'dish != "<hr>"' "$file"
	expect '.page.codes | index("dish=\"=1;\\\"a\\\",\u0027b\u0027\\x0a\\x1b[31m</code><script>alert(1)</script><img src=x>&amp;\\xff\\xe2\\x80\\xae\"") != null,
		index("--where dish != \"<hr>\"") != null'
	expect '.page.files == (.json.recordings | map(.path))'
	expect '.page.warnings[0] == "Warning: " + .json.warnings[0] and (.json.warnings[0] | contains("is partial"))'
	browse compare --by dish whole.ntr "$file"
	expect '.page.codes | any(contains("<script>"))'
}

test_no_cell_of_any_csv_is_a_formula() {
	local dish
	prepare
	for dish in '=1+1' ' @SUM(A1)' 'a;=1+1' $'\t=1+1'; do
		options=--force record '=run.ntr' 2 0 "$dish"
		{
			ntap dump --join '=run.ntr'
			ntap report --format csv --by dish '=run.ntr'
			ntap compare --format csv --by dish '=run.ntr' '=run.ntr'
		} >cells.csv
		grep -qF "${dish#$'\t'}" cells.csv || fail "no dish: $(<cells.csv)"
		# A quoted cell is left with its first character, and the rest is split at , and ;
		! sed -E 's/" *([^"])([^"]|"")*"/\1/g' cells.csv | grep -E $'(^|[,;\t]) *[=+@]' ||
			fail "'$dish' begins a cell"
	done
}

test_html_is_refused_where_there_is_no_page() {
	run ntap dump --format html "$sample"
	expect_status 2
	expect_stderr_has "csv, json or trace, not 'html'"
	run ntap report --format htm "$sample"
	expect_status 2
	expect_stderr_has "--format takes text, html, json or csv, not 'htm'"
}
