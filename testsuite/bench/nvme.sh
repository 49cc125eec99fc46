# shellcheck shell=bash
# What the stage scripts cost an I/O, in a guest whose clock counts instructions; and how long
# nvme_stages takes to start and to stop there when every CPU is busy.

NVME_KERNELS=(6.12 6.1 newest)
NVME_LOADS=('read 4096 1' 'read 4096 32' 'write 131072 1' 'write 131072 32')

# In the guest.

# start_in_guest COMMAND...: returns once it is attached, with its process in $tracer.
start_in_guest() {
	: >tracer.err
	"$@" >tracer.out 2>tracer.err &
	tracer=$!
	until grep -qsE 'profiling|recording|attached' tracer.err; do
		[[ -d /proc/$tracer ]] || { cat tracer.err >&2 && return 1; }
		sleep 0.05
	done
}

stop_in_guest() {
	kill "$tracer"
	wait "$tracer"
}

# count_loads SERIES MILLISECONDS LOAD...: writes each one's instructions an I/O, and sets $ios.
count_loads() {
	local load count instructions
	ios=0
	sleep 2 # for the surveys at the start of a run
	for load in "${@:3}"; do
		# shellcheck disable=SC2086,SC2154 # A load is three arguments. inside.sh has the disk.
		read -r count instructions < <(./io_load "$disk" $load "$2")
		echo $((instructions / count)) >"samples/$1.${load// /_}"
		ios=$((ios + count))
	done
}

# expect_all_ios FILE FILTER: that gives each end's count of them. A tracer that skips work is fast.
# The kernel itself skips a few hits that interrupt their own probe.
expect_all_ios() {
	jq -es "[$2] | length > 1 and all(. <= $ios and . >= 0.995 * $ios)" "$1" >/dev/null && return
	echo "not all $ios I/Os were counted: $(jq -cs "[$2]" "$1")" >&2
	return 1
}

count_traced() {
	local series=$1 script=$2 ntaprun=$NTAP_BUILDDIR/ntaprun
	start_in_guest "$ntaprun" "$script" --format json
	count_loads "$series.every" 200 "${NVME_LOADS[@]}"
	stop_in_guest
	expect_all_ios tracer.out '.[].profiles[].completed'
	start_in_guest "$ntaprun" "$script" --format json --sample 1000
	count_loads "$series.sampled" 200 "${NVME_LOADS[@]}"
	stop_in_guest
	expect_all_ios tracer.out '.[].profiles[] | .completed + .unsampled'

	# Long enough to take in the writing of the file.
	start_in_guest "$ntaprun" record "$script" -o /tmp/cost.ntr --force
	count_loads "$series.recorded" 1000 "${NVME_LOADS[@]}"
	stop_in_guest
	"$ntaprun" report /tmp/cost.ntr --format json >tracer.out
	expect_all_ios tracer.out '.[].profiles[].completed'
}

# The signal comes after the count, and shows that every I/O was kept.
count_flight_recorder() {
	start_in_guest "$NTAP_BUILDDIR/ntaprun" record nvme_tcp_stages --keep-last 2s -o /tmp/incidents
	count_loads 6.12.tcp.quiet 1500 "${NVME_LOADS[0]}"
	kill -USR1 "$tracer"
	stop_in_guest
	"$NTAP_BUILDDIR/ntaprun" report /tmp/incidents/*.ntr --where 'total > 0ns' --format json >tracer.out
	expect_all_ios tracer.out '.[].profiles[] | [.groups[].total.count] | add'
}

count_by_hand() {
	start_in_guest ./by_hand nvme
	count_loads 6.12.tcp.by_hand 200 "${NVME_LOADS[0]}"
	stop_in_guest
	expect_all_ios tracer.out '.[]'
}

# count_switches SERIES: the instructions of a context switch between two processes that do no I/O.
count_switches() {
	local count instructions
	sleep 2
	read -r count instructions < <(./switch_load 200)
	add_sample "$1" "$instructions" "$count"
}

count_bystanders() {
	count_switches switch_untraced
	start_in_guest "$NTAP_BUILDDIR/ntaprun" nvme_tcp_stages
	count_switches switch_traced
	stop_in_guest
}

# count_nvme_in_guest KERNEL
count_nvme_in_guest() {
	local transport
	# Or khugepaged's copying passes for a tracer's work.
	echo never >/sys/kernel/mm/transparent_hugepage/enabled
	for transport in tcp rdma; do
		disk=$(fabric up -t $transport)
		count_loads warm_up 20 "${NVME_LOADS[@]}"
		count_loads "$1.$transport.untraced" 200 "${NVME_LOADS[@]}"
		count_traced "$1.$transport" nvme_${transport}_stages
		[[ $1.$transport != 6.12.tcp ]] || count_by_hand
		[[ $1.$transport != 6.12.tcp ]] || count_flight_recorder
		[[ $1.$transport != 6.12.tcp ]] || count_bystanders
		fabric down
	done
}

# time_start_and_stop SERIES
time_start_and_stop() {
	local began=${EPOCHREALTIME/./}
	start_in_guest "$NTAP_BUILDDIR/ntaprun" nvme_stages
	add_sample "$1.start" $((${EPOCHREALTIME/./} - began)) 1000
	sleep 2
	began=${EPOCHREALTIME/./}
	stop_in_guest
	add_sample "$1.stop" $((${EPOCHREALTIME/./} - began)) 1000
}

start_and_stop_round() {
	time_start_and_stop idle_guest
	while_busy time_start_and_stop busy_guest
}

time_nvme_in_guest() {
	fabric up -t tcp,rdma >/dev/null
	repeat 3 start_and_stop_round
}

# On this machine.

# in_guest COMMAND GUEST_OPTION...
in_guest() {
	local lab=$SOURCES/testsuite/lab bench=$SOURCES/testsuite/bench
	printf '%s\n' 'set -e' "NTAP_BUILDDIR=${NTAP_BUILDDIR@Q} PATH=${lab@Q}:\$PATH" \
		". ${bench@Q}/table.sh; . ${bench@Q}/start_up.sh; . ${bench@Q}/nvme.sh" \
		". ${bench@Q}/block.sh" "$1" >in_guest
	XDG_CACHE_HOME='' "$lab/guest" "${@:2}" -t 1800 -w "$PWD" bash in_guest 2>guest.log ||
		give_up "$(<guest.log)"
}

measure_nvme() {
	local kernel
	build_by_hand
	for kernel in "${NVME_KERNELS[@]}"; do
		say "counting instructions on $kernel"
		in_guest "count_nvme_in_guest $kernel" -c -k "$kernel"
	done
	say "timing the start and the stop"
	in_guest time_nvme_in_guest -k 6.12
}

# added KERNEL.TRANSPORT MODE LOAD: the instructions more than untraced.
added() {
	echo $(($(<"samples/$1.$2.${3// /_}") - $(<"samples/$1.untraced.${3// /_}")))
}

print_nvme_matrix() {
	local kernel transport load op bytes depth mode
	echo '| Linux | Transport | I/Os | Depth | Untraced | Every I/O | 1 in 1000 | Recording |'
	echo '|---|---|---|--:|--:|--:|--:|--:|'
	for kernel in "${NVME_KERNELS[@]}"; do
		for transport in tcp rdma; do
			for load in "${NVME_LOADS[@]}"; do
				read -r op bytes depth <<<"$load"
				printf '| %s | %s | %dK %ss | %d | %d |' "$kernel" "${transport^^}" \
					$((bytes / 1024)) "$op" "$depth" \
					"$(<"samples/$kernel.$transport.untraced.${load// /_}")"
				for mode in every sampled recorded; do
					printf ' %+d |' "$(added "$kernel.$transport" $mode "$load")"
				done
				echo
			done
		done
	done
}

# most_map_mib SCRIPT
most_map_mib() {
	"$NTAP_BUILDDIR/ntaprun" --info --format json "$1" | jq '.map_bytes_by_cpus["256"] / 1048576'
}

print_nvme_rows() {
	local mode load=${NVME_LOADS[0]} unit=instructions
	for mode in every sampled recorded quiet; do
		added 6.12.tcp $mode "$load" >samples/$mode
	done
	added 6.1.tcp every "$load" >samples/every_on_6.1
	added 6.12.tcp by_hand "$load" >samples/by_hand
	most_map_mib nvme_tcp_stages >samples/maps

	# ntprof 2.0 is not run here; docs/cost.md says how these were taken.
	echo 14457 >samples/ntprof_every
	echo 6231 >samples/ntprof_sampled
	echo 64 >samples/most_maps
	print_row 'Every I/O (peer: ntprof)' $unit every ntprof_every 0.498
	print_row '1 in 1000 (peer: ntprof, 1 in 1000)' $unit sampled ntprof_sampled 0.498
	print_row 'Recording every I/O (peer: ntprof, every I/O)' $unit recorded ntprof_every 0.996
	print_row 'The flight recorder, quiet (peer: every I/O)' $unit quiet every 1.3
	print_row 'Every I/O (peer: by hand)' $unit every by_hand 1.3
	print_row 'Every I/O on Linux 6.1 (peer: on 6.12)' $unit every_on_6.1 every 1.5
	print_row 'A context switch of other work (peer: untraced)' $unit switch_traced switch_untraced 1.01
	print_row 'Maps of both ends with 256 CPUs (peer: the limit)' MiB maps most_maps 1
	print_row 'Starting nvme_stages, every CPU busy (peer: idle)' ms busy_guest.start idle_guest.start 3
	print_row 'Stopping it (peer: idle)' ms busy_guest.stop idle_guest.stop 3
}
