# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# For the tests of causes: a load for the guest, and claims about what ntap found.
#
# An injection is a function of the guest, `under_NAME STRENGTH COMMAND...`. It runs the command under
# its fault and then mends the fault, so two can be nested:
#
#   profile -- under_throttle 20 under_stall 500 load read 4096 4
#   expect_first throttle 'riops=20'

: "${disk=}" "${seeks_causes=yes}"

# timed_fio MS OPTION...: with no MS it lasts 1.5 s, or within `during`, until the fault is over.
timed_fio() {
	local length=(--runtime="${1:-1500}ms")
	[[ -n $1 || -z ${mended-} ]] || length=(--runtime=60s --trigger-file="$mended")
	lean_fio --time_based "${length[@]}" "${@:2}"
}

# load OP BYTES DEPTH [MS [FIO_OPTION...]]: OP is read, write or rw.
load() {
	timed_fio "${4-}" --name="$1:$2" --rw="rand$1" --bs="$2" --ioengine=libaio --iodepth="$3" \
		--iodepth_batch_complete_max="$3" "${@:5}"
}

# The same arguments, but each of the I/Os has a thread of its own.
threaded_load() {
	timed_fio "${4-}" --name="$1:$2" --rw="rand$1" --bs="$2" --numjobs="$3" --group_reporting "${@:5}"
}

# Sets $ios to how many I/Os the host has completed, or has in flight.
ios_so_far() {
	local stat name=${disk#/dev/} counts total=0
	for stat in /sys/block/"$name"/stat /sys/block/"${name%n*}"c*n"${name##*n}"/stat; do
		[[ -f $stat ]] || continue
		read -ra counts <"$stat"
		total=$((total + counts[0] + counts[4] + counts[8]))
	done
	ios=$total
}

# pause MS: without starting a program, which takes an emulated processor tens of milliseconds.
pause() {
	local seconds
	[[ -p /run/never ]] || mkfifo /run/never 2>/dev/null || true
	printf -v seconds %d.%03d $(($1 / 1000)) $(($1 % 1000))
	read -rt "$seconds" <>/run/never || true
}

# during FAULT... -- COMMAND...: runs FAULT once the command's I/O is under way, and waits for both.
during() {
	local fault=() ios before worker mended=/run/mended.$BASHPID.$RANDOM
	while [[ $1 != -- ]]; do
		fault+=("$1")
		shift
	done
	ios_so_far
	before=$ios
	"${@:2}" &
	worker=$!
	while ios_so_far && ((ios < before + 10)) && kill -0 $worker 2>/dev/null; do pause 50; done
	pause 100
	"${fault[@]}"
	pause 200
	: >"$mended"
	wait $worker
}

# The causes that the last profile found, most time first.
named_causes() {
	jq -r 'reduce .findings[].cause as $cause ([]; . + ([$cause] - .)) | join(" ")' result.json
}

# The claims below get three tries, since a stall of the emulator can be a cause of its own.

# expect_cause CAUSE [PATTERN...]: it is found, and each pattern matches some of its evidence.
expect_cause() {
	local pattern found="[.findings[] | select(.cause == \"$1\")]"
	expect_timing "[.findings[].cause] | claim(\"$1 is not among\"; any(. == \"$1\"))"
	for pattern in "${@:2}"; do
		pattern=$(jq -n --arg text "$pattern" '$text')
		expect_timing "$found"' | [.[].evidence | .. | strings]
			| claim("nothing matches " + '"$pattern; any(test($pattern)))"
	done
}

# expect_first CAUSE [PATTERN...]: the same, and no cause cost more.
expect_first() {
	expect_timing "[.findings[].cause] | claim(\"$1 is not first\"; .[0] == \"$1\")"
	expect_cause "$@"
}

expect_no_findings() {
	expect_timing '.findings | equals([])'
}

# Starting ntap takes an emulator longer than an injection does. So many cases share one recording,
# and each gets the report of its own window of time. A case is written
#
#   CAUSE | OPTIONS of `fabric up` | COMMAND [| PATTERN of its evidence]
#
# The cause of a healthy case is `none`. A word of the command cannot hold a space.

# run_cases CASE...: in the guest. Each line of `windows` says when one began and ended.
run_cases() {
	local entry cause options command is_up=no began
	: >windows
	for entry; do
		IFS='|' read -r cause options command _ <<<"$entry"
		if [[ $is_up != "$options" ]]; then
			fabric down
			# shellcheck disable=SC2086 # They are words.
			disk=$(fabric up $options)
			is_up=$options
		fi
		began=$EPOCHREALTIME
		$command >/dev/null
		echo "$began $EPOCHREALTIME" >>windows
	done
}

wall_time() { date -d "@$1" '+%F %T.%6N'; }

# record_cases TRANSPORT CASE...: leaves the report of each in caseN.json, counting from 0.
record_cases() {
	local began ended index=0
	in_guest modprobe -a "nvme_$1" "nvmet_$1"
	compile --keep-fields "nvme_$1_stages.ntp"
	guest_script workload run_cases "${@:2}"
	in_guest ntaprun record --force -o cases.ntr -c ./workload script.nto
	(($(wc -l <windows) == $# - 1)) || fail "the case '${*:2+$(wc -l <windows):1}' did not end"
	while read -r began ended; do
		ntap report --format json --from "$(wall_time "$began")" --to "$(wall_time "$ended")" cases.ntr \
			>"case$index.json"
		index=$((index + 1))
	done <windows
}

# expect_cases TRANSPORT CASE...: each names its cause first.
expect_cases() {
	local entry cause pattern index=0
	record_cases "$@"
	for entry in "${@:2}"; do
		echo "case: $entry"
		IFS='|' read -r cause _ _ pattern <<<"$entry"
		cp "case$((index++)).json" result.json
		expect 'host.completed | within(1; infinite)'
		if [[ $cause == none* ]]; then expect_no_findings; else expect_first "${cause% }" "${pattern# }"; fi
	done
}
