# shellcheck shell=bash
# What nvme_tcp_stages costs an I/O. A guest counts the hits and their instructions; the bench's own
# pipeline, run both there and here, says how long such an instruction takes.

NVME_IOS=20000

# In the guest, where a nanosecond is an instruction.

# count_in_guest BUNDLE UNITS COMMAND...: writes the hits and the instructions for each unit of work.
count_in_guest() {
	"$NTAP_BUILDDIR/ntaprun" "$1.nto" --format json >"$1.out" 2>"$1.err" &
	wait_until grep -qs profiling "$1.err"
	./with_bpf_stats "${@:3}"
	cat /proc/$!/fdinfo/* | awk -v units="$2" -v series="samples/$1" '
		$1 == "run_cnt:" { hits += $2 }
		$1 == "run_time_ns:" { instructions += $2 }
		END { print hits / units >series ".hits"; print instructions / units >series ".instructions" }'
	kill $!
	wait $!
}

busy_seconds() {
	awk '{ print $1 - $2 }' /proc/uptime
}

# count_all SERIES COMMAND...: the instructions of the whole guest for each I/O, to a few hundred.
count_all() {
	local before
	before=$(busy_seconds)
	"${@:2}"
	awk "BEGIN { print ($(busy_seconds) - $before) * 1e9 / $NVME_IOS }" >"samples/$1"
}

# count_all_while_traced SAMPLE COMMAND...
count_all_while_traced() {
	"$NTAP_BUILDDIR/ntaprun" nvme_tcp_stages --sample "$1" >/dev/null 2>"sample_$1.err" &
	wait_until grep -qs profiling "sample_$1.err"
	count_all "sample_$1" "${@:2}"
	kill $!
	wait $!
}

count_nvme_in_guest() {
	local end reader=(dd "if=$(fabric up)" of=/dev/null bs=4k "count=$NVME_IOS" iflag=direct status=none)
	count_all untraced "${reader[@]}"
	count_all_while_traced 1 "${reader[@]}"
	count_all_while_traced 1000 "${reader[@]}"
	for end in host target; do
		count_in_guest nvme_$end $NVME_IOS "${reader[@]}"
	done
	count_in_guest pipeline $NVME_IOS ./workload $NVME_IOS
}

# On this machine.

# compile_end END: of nvme_tcp_stages.ntp, as on a machine that has no other.
compile_end() {
	sed "/^profile/{/_$1/!d}" "$SOURCES/scripts/nvme_tcp_stages.ntp" >"nvme_$1.ntp"
	"$NTAP_BUILDDIR/ntap" -p4 -m "nvme_$1" "nvme_$1.ntp" >/dev/null
}

# most_map_mib BUNDLE [OPTION...]
most_map_mib() {
	"$NTAP_BUILDDIR/ntaprun" --info --format json "$@" | jq '.map_bytes_by_cpus["256"] / 1048576 | round'
}

pipeline_round() {
	time_flights ntap_pipeline "$MARKS"
}

measure_nvme() {
	local lab=$SOURCES/testsuite/lab name
	compile_end host
	compile_end target
	"$NTAP_BUILDDIR/ntap" -p4 -m pipeline "$SCRIPTS/pipeline.ntp" "$PWD/workload" >/dev/null
	printf '%s\n' 'set -e' "NTAP_BUILDDIR=${NTAP_BUILDDIR@Q} PATH=${lab@Q}:\$PATH" \
		". ${lab@Q}/inside.sh; . ${lab@Q}/../bench/nvme.sh" count_nvme_in_guest >in_guest
	XDG_CACHE_HOME='' "$lab/guest" -c -k 6.12 -t 900 -w "$PWD" bash in_guest 2>guest.log ||
		give_up "$(<guest.log)"
	for name in nvme_host nvme_target pipeline; do
		expect_counted $name ".[0].profiles[0].completed >= $NVME_IOS"
	done
	start_ntap ntap_pipeline pipeline
	repeat "$ROUNDS" pipeline_round
	stop_tracers
}

print_nvme_table() {
	local end flight_ns
	read -r _ flight_ns _ < <(quartiles <samples/ntap_pipeline.flight)
	echo '| End | Hits an I/O | Instructions an I/O | Derived: cores at a million IOPS | Maps with 256 CPUs |'
	echo '|---|--:|--:|--:|--:|'
	for end in host target; do
		paste samples/{nvme_$end.{hits,instructions},pipeline.instructions} |
			awk -v end=$end -v flight_ns="$flight_ns" -v mib="$(most_map_mib nvme_$end.nto)" \
				'{ printf "| %s | %.1f | %.0f | %.1f | %d MiB |\n", end, $1, $2, $2 * flight_ns / $3 / 1000, mib }'
	done
	echo
	echo "Untraced, an I/O takes $(median untraced instructions) at both ends together. Traced at both, it takes" \
		"$(median sample_1 instructions), and $(median sample_1000 instructions) with --sample 1000."
	echo "A flight of the bench's pipeline takes $(median pipeline.instructions instructions), and" \
		"$(median ntap_pipeline.flight ns)."
	echo "With both ends the maps take $(most_map_mib nvme_tcp_stages) MiB, and" \
		"$(most_map_mib --max-flights 16384 --max-groups 64 nvme_tcp_stages) with --max-flights 16384 --max-groups 64."
}
