# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ is for ntap, jq or Grafana.
# --listen and monitoring/, with the real Prometheus. Every server is on a loopback port of its choice.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

monitoring=$NTAP_SRCDIR/monitoring
oven_script=$NTAP_SRCDIR/testsuite/samples/oven.ntp
address='' runner=''

# serve NAME OVEN_OPTIONS ARGUMENT...: starts ntaprun, and sets $address and $runner.
serve() {
	needs_programs curl promtool
	ntaprun "${@:3}" --timeout "${timeout_s-300000000}" -c "./oven $2 --linger-ms 170000" >"$1.out" 2>"$1.err" &
	runner=$!
	eventually grep -q 'serving http' "$1.err" || fail "$(<"$1.err")"
	address=$(sed -n 's|.*serving http://\(.*\)/metrics$|\1|p' "$1.err")
}

stop_runner() {
	kill "$runner"
	wait "$runner"
}

get() {
	curl --noproxy '*' -gsS "$@"
}

page_has() {
	get "http://$address/metrics" >stdout && grep -qxF -- "$1" stdout
}

await_line() {
	eventually page_has "$1" || fail "never served: $1"
}

# expect_lines LINE...: and that promtool has nothing to say against the page.
expect_lines() {
	local line
	for line; do
		grep -qxF -- "$line" stdout || fail "the page lacks: $line"
	done
	promtool check metrics <stdout
}

of_oven='pipeline="oven",profile="1"'

test_known_times_fall_between_their_bounds() {
	known_bundle '' '' 'profile oven by size
		profile oven if size == 512
		probe process("./oven").function("open_shop") { println(user_long(8)) }'
	serve runner '--orders 104 --unmixed 4' known.nto --listen :0
	[[ $address == 127.0.0.1:* ]] || fail "it serves at $address"
	await_line "ntap_flights_completed_total{$of_oven} 100"

	local bake="$of_oven,size=\"4096\",stage=\"bake\""
	expect_lines "ntap_stage_duration_seconds_bucket{$bake,le=\"0.00262144\"} 0" \
		"ntap_stage_duration_seconds_bucket{$bake,le=\"0.003342336\"} 50" \
		"ntap_stage_duration_seconds_bucket{$bake,le=\"+Inf\"} 50" \
		"ntap_stage_duration_seconds_sum{$bake} 0.15" \
		"ntap_stage_duration_seconds_count{$bake} 50" \
		"ntap_flight_duration_seconds_sum{$of_oven,size=\"512\"} 0.5" \
		"ntap_flight_bytes_total{$of_oven,size=\"512\"} 25600" \
		"ntap_flights_started_total{$of_oven} 104" \
		"ntap_flights_incomplete_total{$of_oven,reason=\"missed_mark\"} 4" \
		'ntap_flights_filtered_total{pipeline="oven",profile="2"} 50' \
		'ntap_losses_total{kind="bad_reads"} 1' 'ntap_losses_total{kind="array_full"} 0'

	# The bounds are a promise to every fleet that mixes releases.
	grep -F "_bucket{$bake" stdout | sed 's/.*le="\(.*\)".*/\1/' >bounds
	awk 'BEGIN { for (power = 9; power <= 36; power++)
		for (i = 0; i < (power >= 12 && power < 30 ? 3 : 1); i++)
			printf "%.9f\n", 2 ^ power * (32 + (i == 2 ? 19 : 8 * i)) / 32e9; print "+Inf" }' |
		sed 's/0*$//' | diff - bounds
}

test_counts_go_on_across_intervals_recording_and_top() {
	known_bundle '' '' 'profile oven
		probe process("./oven").function("baked") { if ($id % 10 == 0) println(user_long(8)) }'
	local way
	for way in 'known.nto --interval 0.02 --format json' 'top known.nto --interval 0.02' \
		'record known.nto -o run.ntr'; do
		# shellcheck disable=SC2086
		serve "${way%% *}" '--orders 40 --bake-us 20000' $way --listen 0
		await_line "ntap_flight_duration_seconds_count{$of_oven} 40"
		expect_lines 'ntap_losses_total{kind="bad_reads"} 4' \
			"ntap_flight_duration_seconds_sum{$of_oven} 0.28"
		stop_runner
	done
	expect_jsonl 'intervals_add_up, (sum(.[].profiles[0].completed) | equals(40)),
		(sum(.[].losses[].count) | equals(4))' known.nto.out
	grep -q '40 completed' top.out
	run ntaprun report --format json run.ntr
	expect_json '[.profiles[0].completed, .losses[0].count] | equals([40, 4])'
}

test_failures_are_counted_and_a_hang_outlasts_the_timeout() {
	needs root uprobes
	ntap -p4 -m burnt "$NTAP_SRCDIR/testsuite/samples/burnt.ntp" >/dev/null
	timeout_s=1 serve runner '--orders 22 --unbaked 2' burnt.nto --listen 0
	await_line "ntap_flights_overdue{$of_oven} 2"
	expect_lines "ntap_flights_stuck{$of_oven} 2" "ntap_flights_in_flight{$of_oven} 0" \
		"ntap_stage_waiting_flights{$of_oven,stage=\"bake\"} 2" \
		"ntap_flights_failed_total{$of_oven} 10" \
		"ntap_flights_failed_by_reason_total{$of_oven,reason=\"EIO\",code=\"5\"} 10" \
		"ntap_flights_failed_by_group_total{$of_oven,size=\"512\"} 10" \
		"ntap_flights_failed_by_group_total{$of_oven,size=\"4096\"} 0" \
		"ntap_flight_bytes_total{$of_oven,size=\"512\"} 0"
	awk '/^ntap_stage_oldest_flight_seconds/ { oldest = $2 } END { exit oldest < 1 }' stdout ||
		fail "the oldest flight is not a second old"
}

test_time_lost_is_counted_by_cause_even_while_it_is_no_finding() {
	needs root uprobes
	ntap -p4 -m cold "$NTAP_SRCDIR/testsuite/samples/cold_oven.ntp" >/dev/null
	serve runner '--orders 400 --at-once 100 --mix-us 20000' cold.nto --listen 0 --format json
	await_line "ntap_flights_completed_total{$of_oven} 400"
	expect_lines "ntap_cause_lost_seconds_total{$of_oven,cause=\"butter\"} 0.15" \
		"ntap_cause_lost_seconds_total{$of_oven,cause=\"whisk\"} 0" \
		"ntap_cause_flights_total{$of_oven,cause=\"butter\"} 10" \
		"ntap_cause_stuck_flights{$of_oven,cause=\"butter\"} 0"
	stop_runner
	expect_json '.findings | equals([])' runner.out
}

test_any_name_and_any_text_is_a_label() {
	known_bundle 'le, stage, pipeline, field_le, __name__, a$b' \
		"le = 1; stage = 2; pipeline = 3; field_le = 4; __name__ = 5; a\$b = $hostile_text" \
		'profile oven by le, stage, pipeline, field_le, __name__, a$b'
	serve runner '' known.nto --listen localhost:0
	await_line "ntap_flights_completed_total{$of_oven} 10"
	expect_lines "ntap_flight_duration_seconds_count{$of_oven,"'field_le="1",field_stage="2",field_pipeline="3",field_field_le="4",field___name__="5",field_6_a="=a\",b\\\\\\x0a\\x1b[2J<script>\\xffé"} 10'
}

test_series_are_bounded() {
	known_bundle '' '' 'profile oven by id'
	serve runner '--orders 500' known.nto --listen 0 --max-groups 4
	await_line "ntap_flights_completed_total{$of_oven} 500"
	awk '/^ntap_flight_duration_seconds_count/ { flights += $2; series++ }
		END { exit flights != 500 || series < 5 || series > 9 }' stdout ||
		fail "$(grep '^ntap_flight_duration_seconds_count' stdout)"
	run ntaprun known.nto --listen 0 --max-groups 16384
	expect_status 1
	expect_stderr_has 'series, and the limit is 500,000'
	expect_stderr_has 'lower --max-groups to 2462 or less'
}

test_ipv6_loopback_is_served() {
	grep -qs '^0\{31\}1 ' /proc/net/if_inet6 || skip "needs ::1"
	known_bundle '' '' 'profile oven'
	serve runner '' known.nto --listen '[::1]:0'
	[[ $address == '[::1]:'* ]] || fail "it serves at $address"
	await_line "ntap_flights_completed_total{$of_oven} 10"
}

test_port_in_use_is_refused_before_anything_runs() {
	known_bundle '' '' 'profile oven'
	serve runner '' known.nto --listen 0
	run unprivileged ntaprun known.nto --listen "$address" -c 'touch started'
	expect_status 1
	expect_stderr_has "cannot listen on $address: Address already in use"
	[[ ! -e started ]] || fail "the command ran"
}

test_what_cannot_be_served_is_refused() {
	local wrong
	for wrong in '' 65536 -1 http localhost localhost: ::1:0 '[::1]' '[]:0' 127.1:0 ' 0'; do
		run ntap --listen "$wrong" -e 'probe begin { exit() }'
		expect_status 2
		expect_stderr_has "--listen takes a port, or an IP address and a port"
	done
	run ntap --listen 0 -e 'probe begin { exit() }'
	expect_status 1
	expect_stderr_has "--listen shows a script's profiles, and this script has none"
}

status_of() {
	get -o /dev/null -w '%{http_code}' "$@"
}

sockets_of_runner() {
	find "/proc/$runner/fd" -lname 'socket:*' 2>/dev/null | wc -l
}

test_slow_and_rude_clients_hold_nothing_up() {
	known_bundle '' '' 'profile oven by id'
	serve runner '--orders 128' known.nto --listen 0
	await_line "ntap_flights_completed_total{$of_oven} 128"

	# Some never speak, some never finish, and some never read their 3 MB.
	local client requests=('' 'GET /met' $'GET /metrics HTTP/1.1\r\n\r\n')
	for i in {1..45}; do
		exec {client}<>"/dev/tcp/${address/://}"
		printf %s "${requests[i % 3]}" >&"$client"
	done
	page_has "ntap_flights_completed_total{$of_oven} 128"
	(($(sockets_of_runner) <= 18)) || fail "it holds $(sockets_of_runner) sockets"

	local answers
	answers="$(status_of "http://$address/other") $(status_of -d x "http://$address/metrics")"
	answers+=" $(status_of -I "http://$address/metrics")"
	answers+=" $(status_of -H "Long: $(printf %09000d 0)" "http://$address/metrics")"
	[[ $answers =~ ^404\ (413|501)\ 200\ (400|413)$ ]] || fail "the answers were $answers"
	stop_runner
	grep -q '128 completed' runner.out
}

test_client_that_trickles_is_cut_off() {
	needs long
	known_bundle '' '' 'profile oven'
	serve runner '' known.nto --listen 0
	exec 3<>"/dev/tcp/${address/://}"
	trap '' PIPE
	for _ in {1..60}; do
		printf G >&3 2>/dev/null || return 0
		sleep 1
	done
	fail "it is still connected"
}

resident_kb() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$runner/status"
}

test_memory_stays_flat() {
	needs long
	known_bundle shelf 'shelf = $id % 16' 'profile oven by shelf'
	serve runner '--orders 100000000 --bake-us 200' top known.nto --interval 0.02 --listen 0
	local sizes=() round
	for round in 1 2 3; do
		for _ in {1..100}; do
			get "http://$address/metrics" >stdout
			sleep 0.1
		done
		sizes[round]=$(resident_kb)
	done
	((sizes[3] < sizes[1] * 3 / 2)) || fail "it grew: ${sizes[*]} KiB"
}

# start_prometheus TARGETS: sets $address to its own.
start_prometheus() {
	cat >prometheus.yml <<-YAML
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: ["$monitoring/alerts.yml"]
		scrape_configs: [{ job_name: ntap, static_configs: [{ targets: [$1] }] }]
	YAML
	prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
		--web.listen-address=127.0.0.1:0 2>prometheus.log &
	eventually grep -q 'ready to receive' prometheus.log || fail "$(<prometheus.log)"
	eventually grep -q 'Listening on' prometheus.log
	address=$(sed -n 's/.*"Listening on".* address=\([^ ]*\).*/\1/p' prometheus.log)
}

# holds QUERY: it has a result.
holds() {
	run get "http://$address/api/v1/query" --data-urlencode "query=$1"
	jq -e '.data.result | length > 0' stdout >/dev/null
}

dashboard_queries() {
	jq -r '.panels[].targets[].expr, (.templating.list[] | select(.type == "query").query
			| sub("^label_values\\("; "") | sub(", [a-z]+\\)$"; ""))
		| gsub("\\$pipeline"; "oven") | gsub("\\$profile"; "1") | gsub("\\$instance"; ".*")
		| gsub("\\$__(rate_interval|range)"; "2m")' "$monitoring/grafana-dashboard.json"
}

test_prometheus_finds_the_delay_in_one_of_two_runners() {
	needs root uprobes
	needs_programs prometheus
	sed 's/stage bake/stage bake.inside/; s/identity id, size/&\nfail if id == 1 by size\ncause draught "a draught"/' "$oven_script" >oven.ntp
	ntap -p4 -m oven oven.ntp >/dev/null
	serve quick '--orders 300 --at-once 50 --bake-us 2000' record oven.nto --listen 0 --when failed -o saved
	local quick=$address quick_runner=$runner
	serve slow '--orders 100 --at-once 50 --bake-us 200000' oven.nto --listen 0 --format json
	local slow=$address
	start_prometheus "'$quick', '$slow'"
	eventually holds 'sum(ntap_flight_duration_seconds_count) == 400' || fail "not all were scraped"
	eventually holds 'min(count_over_time(ntap_part_duration_seconds_count[2m])) > 1'

	# Every query has an answer, and every metric that the files name exists.
	local expression
	while read -r expression; do
		eventually holds "${expression% > 0}" || fail "no answer to: $expression"
	done < <(dashboard_queries && grep -ohE '\bntap_[a-z_]+[{[ )]' "$monitoring"/* | tr -d '{[ )' | sort -u)
	run get "http://$address/api/v1/rules"
	expect_json '[.data.groups[].rules[] | .lastError // ""] | length == 12 and all(. == "")'

	# A quarter of all flights had the delay, so it is the fleet's p90.
	local buckets=ntap_stage_duration_seconds_bucket
	eventually holds "histogram_quantile(0.9, sum by (le) ($buckets{stage=\"bake\"}))"
	stop_runner
	runner=$quick_runner stop_runner

	local longest
	longest=$(jq -s '[.[].profiles[0].groups[].total.max_ns] | max / 1e9' slow.out)
	expect_json ".data.result[0].value[1] | tonumber | within(0.2 / 1.275; $longest * 1.275)"
	holds "histogram_quantile(0.1, sum by (le) (last_over_time($buckets{stage=\"bake\",instance=\"$slow\"}[2m]))) > 0.2 / 1.275" ||
		fail "the slow runner does not stand out"
}

test_alerts_fire_when_they_should_and_only_then() {
	needs_programs promtool
	promtool check rules --lint-fatal "$monitoring/alerts.yml"
	cp "$monitoring/alerts.yml" "$NTAP_SRCDIR/testsuite/samples/alerts_test.yml" .
	promtool test rules alerts_test.yml
}

test_unit_is_valid_and_its_capabilities_are_enough() {
	needs_programs systemd-analyze
	sed "s|/usr/local/bin/|$NTAP_BUILDDIR/|" "$monitoring/ntap.service" >ntap.service
	run systemd-analyze verify --man=no ./ntap.service
	expect_status 0
	expect_stderr_lacks ntap.service

	local kept
	kept=$(sed -n 's/^CapabilityBoundingSet=//p' ntap.service | sed 's/ *CAP_/,+/g')
	known_bundle '' '' 'profile oven'
	run setpriv --no-new-privs --bounding-set="-all${kept,,}" ntaprun known.nto --listen 0 -c ./oven
	expect_stdout_has '10 flights started'
}
