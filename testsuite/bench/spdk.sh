# shellcheck shell=bash
# shellcheck disable=SC2034 # lab/spdk.sh reads $spdk and $spdk_wrapper.
# What ntap costs SPDK, on a null bdev over TCP. $SPDK_DIR is a patched tree, and $SPDK_PLAIN_DIR the
# same build without the patch. SPDK runs in a guest, where instructions count and time does not.

SPDK_ROUNDS=${NTAP_BENCH_ROUNDS:-3}
SPDK_DEPTH=32
STAMPER_IOS=50000
RINGER_JOBS=200000

# The tracepoints that spdk_trace.ntp asks for.
TARGET_TRACE=(-e 'nvmf_tcp:0x12201,bdev:0x1')
HOST_TRACE=(-y 'nvme_tcp:0x3,sock:0x2')
target_options=() host_options=()

# In the guest.

# raise_semaphores PROGRAM COPY: as ntap's attaching at 1 in 1000 does. Valgrind cannot run a uprobe.
raise_semaphores() {
	local address offset semaphore
	cp "$1" "$2"
	read -r address offset < <(readelf -SW "$2" | sed -nE 's/.* \.probes +PROGBITS +(\w+) (\w+) .*/\1 \2/p')
	for semaphore in $(readelf -n "$2" | grep -A1 'Name: tcp_.*_1000$' | sed -n 's/.*Semaphore: //p'); do
		printf '\1' | dd of="$2" bs=1 seek=$((semaphore - 0x$address + 0x$offset)) conv=notrunc status=none
	done
}

make_listened_tree() {
	local program
	mkdir -p listened/build/bin
	ln -s "$1/build/lib" listened/build
	for program in nvmf_tgt spdk_nvme_perf; do
		raise_semaphores "$1/build/bin/$program" "listened/build/bin/$program"
	done
}

callgrind=(valgrind -q --tool=callgrind --instr-atstart=no --compress-strings=no
	--callgrind-out-file=/run/counts --vgdb-prefix=/run/vgdb)

tell_callgrind() {
	vgdb --vgdb-prefix=/run/vgdb --max-invoke-ms=0 "$@" >/dev/null 2>&1
}

# The functions that the patch changes or adds, and the clock.
patched_code='^fn=(nvmf_tcp_req_process|nvmf_tcp_send_r2t_pdu|nvme_qpair_submit_request|nvme_tcp_qpair_submit_request'
patched_code+='|nvme_tcp_qpair_cmd_send_complete|nvme_tcp_req_complete|thread_poll|.*ntap|.*clock_gettime)'

# count_instructions SERIES FUNCTION: in steady state, for each call of the function. Each line of the
# series has all instructions, those in the patched code, and those in SPDK's own tracing.
count_instructions() {
	local round
	tell_callgrind instrumentation on
	sleep 3
	for ((round = 1; round <= SPDK_ROUNDS; round++)); do
		tell_callgrind zero
		sleep 6
		tell_callgrind dump
		awk -v called="cfn=$2" -v patched="$patched_code" '
			/^fn=/ { is_patched = $0 ~ patched }
			/^cfn=/ { is_io = $0 == called; is_trace = $0 == "cfn=_spdk_trace_record" }
			/^calls=/ { if (is_io) ios += substr($1, 7); getline; if (is_trace) trace += $2; next }
			/^[-+*0-9]/ { all += $2; if (is_patched) own += $2 }
			END { print all / ios, own / ios, trace / ios }' "/run/counts.$round" >>"samples/$1.counts"
	done
	rm /run/counts*
}

# It is the second connection to port 4420.
has_io_queue() {
	(($(grep -c ':1144 01' /proc/net/tcp) >= 2))
}

has_io_queue_or_ended() {
	has_io_queue || [[ ! -d /proc/$perf ]]
}

# Under Valgrind a queue can take longer to connect than the host waits.
start_perf() {
	for _ in {1..5}; do
		sh -c "exec $(spdk_perf tcp $SPDK_DEPTH 1000000000 read:4096 "$@")" >perf.log 2>&1 &
		perf=$!
		wait_until has_io_queue_or_ended
		sleep 3
		! has_io_queue || return 0
		cat perf.log >&2
	done
	return 1
}

stop_perf() {
	kill -KILL "$perf" || { cat perf.log target.log >&2 && false; }
	wait "$perf" || true
}

# count_both_ends NAME TREE: the end under Valgrind is far the slower, so it never polls in vain.
count_both_ends() {
	spdk=$2
	spdk_wrapper=("${callgrind[@]}")
	spdk_serve tcp 0 "${target_options[@]}"
	spdk_wrapper=()
	start_perf
	count_instructions "spdk_target_$1" spdk_nvmf_request_exec
	stop_perf
	spdk_stop KILL

	spdk_serve tcp 0
	spdk_wrapper=("${callgrind[@]}")
	start_perf "${host_options[@]}"
	spdk_wrapper=()
	count_instructions "spdk_host_$1" nvme_tcp_qpair_submit_request
	stop_perf
	spdk_stop KILL
}

count_with_own_trace() {
	local target_options=("${TARGET_TRACE[@]}") host_options=("${HOST_TRACE[@]}")
	count_both_ends traced "$1"
}

# program_statistic PID UPROBE|FENTRY|PERF_EVENT run_cnt|run_time_ns: the sum over its BPF programs of that type.
program_statistic() {
	local -A types=([UPROBE]=2 [PERF_EVENT]=7 [FENTRY]=26)
	cat /proc/"$1"/fdinfo/* | awk -v wanted="${types[$2]}" -v key="$3:" '
		$1 == "prog_type:" { type = $2 } $1 == key && type == wanted { sum += $2 } END { printf "%.0f", sum }'
}

# count_hits BUNDLE: of its uprobes, for each I/O.
count_hits() {
	local ios=2000
	"$NTAP_BUILDDIR/ntaprun" --no-causes "$1.nto" >/dev/null 2>"$1.log" &
	wait_until grep -qs profiling "$1.log"
	sh -c "$(spdk_perf tcp $SPDK_DEPTH $ios read:4096)" >perf.log 2>&1
	add_sample "spdk_$1_hits" "$(program_statistic $! UPROBE run_cnt)" $ios
	kill $!
	wait $!
}

count_all_hits() {
	spdk=$1
	echo 1 >/proc/sys/kernel/bpf_stats_enabled
	spdk_serve tcp 0
	count_hits host
	count_hits target
	count_hits declared_target
}

measure_in_guest() {
	make_listened_tree "$1"
	count_both_ends plain "$2"
	count_both_ends idle "$1"
	count_both_ends sampled "$PWD/listened"
	count_with_own_trace "$2"
	count_all_hits "$2"
}

# In a guest whose clock counts instructions: what the patch and uprobes have in the kernel.

# trace_both_ends OPTION...: they share the one CPU. At depth 1 each message has a send and an arrival to itself.
trace_both_ends() {
	start_in_guest "$NTAP_BUILDDIR/ntaprun" both.nto --format json "$@"
	echo 1 >/proc/sys/kernel/bpf_stats_enabled
	spdk_serve tcp 0
	sh -c "$(spdk_perf tcp 1 "$ios" read:4096 -c 1)" >perf.log 2>&1
	spdk_stop KILL
	echo 0 >/proc/sys/kernel/bpf_stats_enabled
}

stop_tracing_both_ends() {
	stop_in_guest
	expect_all_ios tracer.out '.[].profiles[].completed'
}

# shellcheck disable=SC2154 # start_in_guest sets $tracer.
count_kernel_probes() {
	local ios=500
	spdk=$1
	trace_both_ends --no-causes
	add_sample spdk_socket_hits "$(program_statistic "$tracer" FENTRY run_cnt)" $((2 * ios))
	add_sample spdk_sockets "$(program_statistic "$tracer" FENTRY run_time_ns)" $((2 * ios))
	stop_tracing_both_ends

	count_switches spdk_switch_untraced
	trace_both_ends
	add_sample spdk_cpu_sample "$(program_statistic "$tracer" PERF_EVENT run_time_ns)" \
		"$(program_statistic "$tracer" PERF_EVENT run_cnt)"
	count_switches spdk_switch_traced
	stop_tracing_both_ends
}

# Polls and batches vary by more than the patch adds, so only its own code is taken from its runs. Likewise for the trace.
add_patch_to_plain() {
	local end state
	for end in host target; do
		for state in plain idle sampled; do
			paste "samples/spdk_${end}_"{plain,$state}.counts | awk '{ print $1 - $2 + $5 }' >"samples/spdk_${end}_$state"
		done
		paste "samples/spdk_${end}_"{plain,traced}.counts | awk '{ print $1 + $6 }' >"samples/spdk_${end}_traced"
	done
}

# On this machine: the time of a breakpoint and its handler, in programs of our own.

# time_hits SERIES HITS PROGRAM ARGUMENT: with `traced`, a copy of the program, and with the program.
time_hits() {
	local traced_ns plain_ns
	./stopwatch timing "./traced_$3" "$4" && read -r traced_ns _ <timing
	./stopwatch timing "./$3" "$4" && read -r plain_ns _ <timing
	add_sample "$1" $((traced_ns - plain_ns)) "$2"
}

hits_round() {
	time_hits stamped_io $((4 * STAMPER_IOS)) stamper $STAMPER_IOS
	time_hits uprobe_hit $((MARKS * ROUND_FLIGHTS)) workload "$ROUND_FLIGHTS"
}

measure_hits() {
	cc -D_GNU_SOURCE -O2 -I"$SOURCES" -o stamper "$SOURCES/testsuite/programs/stamper.c"
	cp stamper traced_stamper
	mkfifo idle
	./traced_stamper 0 --linger <>idle >/dev/null &
	local lingerer=$!
	start_tracer stamps profiling "$NTAP_BUILDDIR/ntaprun" nvme_stages --no-causes
	kill $lingerer
	start_ntap traced_workload pipeline
	repeat 9 hits_round
	stop_tracers
}

reader_cpu_ns() {
	cat /proc/"$reader"/task/*/schedstat | awk '{ ns += $1 } END { printf "%.0f", ns }'
}

# A job has two records.
record_round() {
	local before_ns
	before_ns=$(reader_cpu_ns)
	echo "$RINGER_JOBS 0" >&"${RINGER[1]}"
	read -r <&"${RINGER[0]}"
	sleep 1
	add_sample ring_record $(($(reader_cpu_ns) - before_ns)) $((2 * RINGER_JOBS))
}

measure_ring_records() {
	cc -O2 -o ringer "$SOURCES/testsuite/programs/ringer.c"
	coproc RINGER { exec ./ringer bench.ring $((4 * RINGER_JOBS)); }
	read -r <&"${RINGER[0]}"
	# shellcheck disable=SC2016 # The $ is ntap's.
	"$NTAP_BUILDDIR/ntap" -x "$RINGER_PID" -e 'probe running.ring("jobs").file("bench.ring") {
			@ring_entries(16, 8, 4, 0) @ring(8, 32, user_uint64(0), 0) @ring_record("begin", 1) @ring_record("end", 2)
		}
		pipeline jobs (id) {
			start running.ring("jobs").record("begin") { id = user_uint32($record + 12) }
			stage work until running.ring("jobs").record("end") { id = user_uint32($record + 12) }
		}
		profile jobs' --format json >records.json 2>records.log &
	local reader=$!
	until grep -qs 'profiling\|error' records.log; do sleep 0.1; done
	repeat 9 record_round
	kill "$RINGER_PID"
	wait $reader
	jq -e '.profiles[0].completed == .profiles[0].started and .losses == []' records.json >/dev/null || give_up "ntap lost records"
}

compile_spdk_bundles() {
	local programs="$SPDK_PLAIN_DIR/build/bin/nvmf_tgt $SPDK_PLAIN_DIR/build/bin/spdk_nvme_perf"
	local host='profile spdk_tcp_host by op, size' target='profile spdk_tcp_target by op, size'
	"$NTAP_BUILDDIR/ntap" -p4 -m host -e "$host" -c "$programs" >/dev/null
	"$NTAP_BUILDDIR/ntap" -p4 -m target -e "$target" -c "$programs" >/dev/null
	"$NTAP_BUILDDIR/ntap" -p4 -m both -e "$host $target" -c "$programs" >/dev/null
	"$NTAP_BUILDDIR/ntap" -p4 -m declared_target -e "$target" >/dev/null
}

# with_spdk_in_guest COMMAND GUEST_OPTION...
with_spdk_in_guest() {
	local lab=$SOURCES/testsuite/lab
	in_guest "NTAP_BENCH_ROUNDS=$SPDK_ROUNDS
		. ${lab@Q}/inside.sh; . ${lab@Q}/spdk.sh; . ${lab@Q}/../bench/spdk.sh; $1" -k 6.12 "${@:2}"
}

measure_spdk() {
	[[ -f ${SPDK_DIR-}/include/spdk_internal/ntap.h && -d ${SPDK_PLAIN_DIR-}/build/bin ]] ||
		give_up "SPDK_DIR must be a built tree with the patch, and SPDK_PLAIN_DIR one without"
	compile_spdk_bundles
	with_spdk_in_guest "count_kernel_probes ${SPDK_PLAIN_DIR@Q}" -c
	with_spdk_in_guest "measure_in_guest ${SPDK_DIR@Q} ${SPDK_PLAIN_DIR@Q}"
	add_patch_to_plain
	measure_hits
	measure_ring_records
}

print_spdk_rows() {
	local end
	for end in target host; do
		print_row "SPDK $end, patched and idle" instructions "spdk_${end}_"{idle,plain} 1.005
		print_row "SPDK $end, patched, 1 in 1000" instructions "spdk_${end}_"{sampled,plain} 1.01
		print_row "SPDK $end, its own trace of every I/O" instructions "spdk_${end}_"{traced,plain} 1.1
	done
	print_row 'A context switch of other work (peer: untraced)' instructions spdk_switch_{traced,untraced}
	echo
	echo "Following its socket takes each end $(median spdk_sockets instructions) an I/O, in $(median spdk_socket_hits hits)."
	echo "A sample of a CPU takes $(median spdk_cpu_sample instructions)."
	echo "A stamped I/O takes $(median stamped_io ns) more, and a uprobe with a mark $(median uprobe_hit ns)."
	echo "An unpatched target has $(median spdk_target_hits hits) an I/O, and a host $(median spdk_host_hits hits)."
	echo "Without DWARF a target has $(median spdk_declared_target_hits hits). A ring's record takes ntap $(median ring_record ns)."
}
