# shellcheck shell=bash
# Whole commands, timed from outside: start to exit, peak memory and compile time.

START_UP_HITS=10

# time_command SERIES COMMAND...: adds to SERIES.ms and SERIES.mib.
time_command() {
	local series=$1 elapsed_ns peak_kib
	shift
	./stopwatch timing "$@" >stdout 2>stderr || give_up "failed: $*"$'\n'"$(<stderr)"
	read -r elapsed_ns peak_kib _ <timing
	add_sample "$series.ms" "$elapsed_ns" 1000000
	add_sample "$series.mib" "$peak_kib" 1024
}

# The kernel pauses after a grace period, and a tracer would wait out its predecessor's pause.
settle() {
	sleep 0.3
}

# time_one_probe SERIES TRACER ARGUMENT...
time_one_probe() {
	settle
	time_command "$1" "$2" -c "./workload $START_UP_HITS" "${@:3}"
	grep -qE "^@?hits: $START_UP_HITS\$" stdout ||
		give_up "$1 did not count $START_UP_HITS hits: $(<stdout)"
}

# while_busy COMMAND...: beside a loop for each CPU.
while_busy() {
	local loops=()
	for _ in $(seq "$(nproc)"); do
		timeout 60 sh -c 'while :; do :; done' &
		loops+=($!)
	done
	"$@"
	kill "${loops[@]}"
	wait "${loops[@]}" || true
}

# write_script PROBES: each has a function and a global of its own.
write_script() {
	local n
	for ((n = 0; n < $1; n++)); do
		echo "global sums_$n
			function scaled_$n(size) { return size > $n ? size * $n : size / 3 }
			probe process(@1).function(\"mark$((n % MARKS))\") { sums_${n}[\$id & 7] += scaled_$n(\$size) }"
	done >"probes_$1.ntp"
}

start_up_round() {
	local probes
	rm -rf "${XDG_CACHE_HOME:?}"
	time_one_probe uncached "$NTAP_BUILDDIR/ntap" "$SCRIPTS/one_probe.ntp" "$PWD/workload"
	time_one_probe bpftrace bpftrace one_probe.bt
	time_one_probe cached "$NTAP_BUILDDIR/ntap" -v "$SCRIPTS/one_probe.ntp" "$PWD/workload"
	grep -q 'from the cache' stderr || give_up "ntap did not use its cache: $(<stderr)"
	time_one_probe ntaprun "$NTAP_BUILDDIR/ntaprun" one_probe.nto
	while_busy time_one_probe busy "$NTAP_BUILDDIR/ntaprun" one_probe.nto
	settle
	time_command by_hand ./by_hand count "$PWD/workload" $START_UP_HITS
	grep -qx "hits: $START_UP_HITS" stdout || give_up "by_hand did not count $START_UP_HITS hits"
	for probes in 5 50; do
		time_command compile_$probes "$NTAP_BUILDDIR/ntap" -w -p4 --no-cache -m sized probes_$probes.ntp "$PWD/workload"
	done
	time_command compile_small "$NTAP_BUILDDIR/ntap" -p4 --no-cache -m one_probe \
		"$SCRIPTS/one_probe.ntp" "$PWD/workload"
	time_command compile_nvme "$NTAP_BUILDDIR/ntap" -p4 --no-cache -m nvme nvme_tcp_stages.ntp
}

measure_start_up() {
	bpftrace_script one_probe workload >one_probe.bt
	"$NTAP_BUILDDIR/ntap" -p4 -m one_probe "$SCRIPTS/one_probe.ntp" "$PWD/workload" >/dev/null
	write_script 5
	write_script 50
	repeat 9 start_up_round
}

# is_refused TEXT: adds the time and memory of one refusal.
is_refused() {
	cat >big.ntp
	./stopwatch timing "$NTAP_BUILDDIR/ntap" -p3 big.ntp >stdout 2>stderr || true
	grep -qF "$1" stderr || give_up "not refused with '$1': $(<stderr)"
	cat timing >>samples/refusals
}

measure_refusals() {
	past_limits_of_the_text
	past_limits_of_expansion
	past_limits_of_the_preprocessor
}

print_refusals() {
	awk '$1 > ns { ns = $1 } $2 > kib { kib = $2 }
		END { printf "%d scripts past the limits were refused within %.0f ms and %.0f MiB.\n", NR, ns / 1e6, kib / 1024 }' \
		samples/refusals
}
