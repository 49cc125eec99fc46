# shellcheck shell=bash
# Whether the flight recorder's memory stays flat. The sample program `counter` makes 250 flights a
# second. The run is cut into rounds, each with a rush, an episode and a scrape, and some with an
# incident.

MEMORY_ROUNDS=240
ROUNDS_AN_INCIDENT=15 # it divides a quarter, whose rounds are paired with those of another

# add_memory SERIES PID: what is resident, and the part of that which is not a file's or a map's.
add_memory() {
	add_sample "$1.resident" "$(awk '$1 == "VmRSS:" { print $2 }' "/proc/$2/status")" 1024
	add_sample "$1.own" "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$2/status")" 1024
}

start_recorder() {
	cc -g -O0 -o counter "$SOURCES/testsuite/programs/counter.c"
	"$NTAP_BUILDDIR/ntap" -p4 --keep-fields -o counter.nto "$SOURCES/testsuite/samples/counter.ntp"
	mkfifo orders
	"$NTAP_BUILDDIR/ntaprun" record counter.nto --when 'total > 1s' -o incidents --listen 0 \
		-c 'sh -c "exec ./counter 4 <orders"' 2>recorder.log &
	recorder=$!
	until grep -qs recording recorder.log; do
		[[ -d /proc/$recorder ]] || give_up "the recorder failed: $(<recorder.log)"
		sleep 0.05
	done
	exec 4>orders
}

# measure_memory SECONDS
measure_memory() {
	local round recorder incidents=0 began=$EPOCHSECONDS
	(($1 >= MEMORY_ROUNDS / 2)) || give_up "give it $((MEMORY_ROUNDS / 2)) seconds or more"
	start_recorder
	for ((round = 1; round <= MEMORY_ROUNDS; round++)); do
		echo rush 2000 >&4
		if ((round % ROUNDS_AN_INCIDENT == 2)); then
			echo slow 1100 >&4
			incidents=$((incidents + 1))
		else
			echo slow 260 >&4
		fi
		sleep "$(awk "BEGIN { left = $began + $1 * $round / $MEMORY_ROUNDS - $EPOCHREALTIME
			print (left > 0 ? left : 0) }")"
		curl -fsS -o metrics "$(grep -o 'http://[^ ]*metrics' recorder.log)"
		add_memory "quarter$(((round - 1) * 4 / MEMORY_ROUNDS + 1))" "$recorder"
	done
	exec 4>&-
	wait "$recorder" || give_up "the recorder failed: $(<recorder.log)"

	# A recorder that does no work needs no memory.
	(($(grep -c 'ntap[a-z]*: saved' recorder.log) >= incidents)) ||
		give_up "not all $incidents incidents were saved: $(<recorder.log)"
	say "$(sed -n 's/^ntap_flights_completed_total.* //p' metrics) flights," \
		"$(sed -n 's/^ntap_incidents_total.* //p' metrics) incidents, $1 s"
}

print_memory_rows() {
	print_row "The recorder's own memory, last quarter (peer: first)" MiB quarter4.own quarter1.own 1.05
	print_row 'With its maps and code, last quarter (peer: second)' MiB \
		quarter4.resident quarter2.resident 1.05
}
