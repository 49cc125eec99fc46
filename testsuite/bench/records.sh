# shellcheck shell=bash
# The most lines a second that a script can print to a file with none lost.

RECORDS_A_CALL=4
RECORD_SECONDS=1.5

# delivers TRACER CALLS_A_SECOND: prints the rate of its records, if all arrived.
delivers() {
	local calls tracer=("$NTAP_BUILDDIR/ntap" "$SCRIPTS/records.ntp" "$PWD/pacer")
	[[ $1 == ntap ]] || tracer=(bpftrace -B full records.bt)
	"${tracer[@]}" -c "./pacer $2 $RECORD_SECONDS" >records 2>stderr || give_up "$1 failed: $(<stderr)"
	calls=$(sed -n 's/^calls: //p' stderr)
	(($(grep -c '^[a-d] ' records) == calls * RECORDS_A_CALL)) &&
		awk "BEGIN { print $calls * $RECORDS_A_CALL / $RECORD_SECONDS }"
}

# find_rate TRACER: halves the ratio between the bounds five times, which leaves about 20%.
find_rate() {
	local low=5000 high=2000000 middle rate best=0
	for _ in {1..5}; do
		middle=$(awk "BEGIN { printf \"%d\", sqrt($low * $high) }")
		if rate=$(delivers "$1" "$middle"); then
			low=$middle best=$rate
		else
			high=$middle
		fi
	done
	[[ $best != 0 ]] || give_up "$1 lost records at every rate"
	add_sample "$1.records" "$best" 1000
}

measure_records() {
	bpftrace_script records pacer >records.bt
	for _ in 1 2 3; do
		find_rate ntap
		find_rate bpftrace
	done
}
