# shellcheck shell=bash
# What is injected against what is named, as the load and the fault vary: the figures of
# docs/causes-tested.md. Each test leaves its table in the build folder, under cause_matrix/.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_block.sh
source "${BASH_SOURCE[0]%/*}/../injections_block.sh"
# shellcheck source=testsuite/lab/injections_net.sh
source "${BASH_SOURCE[0]%/*}/../injections_net.sh"

# block_cases TRANSPORT: sets $cases.
block_cases() {
	local pausable="-t $1 -b pausable -o reconnect_delay=1" slow="-t $1 -d 20 -o reconnect_delay=1"
	local narrow="-t $1 -d 20 -o queue_size=16" shallow="-t $1 -d 10 -q 2"
	cases=(
		"throttle | $pausable | under_throttle 20 load read 4096 1 800"
		"throttle | $pausable | under_throttle 60 load write 4096 16 800"
		"throttle | $pausable | under_throttle wbps=1000000 load write 131072 2 800"
		"drive_stall | $pausable | under_stall 150 load read 4096 1"
		"drive_stall | $pausable | under_stall 1000 load write 65536 8"
		"error | $pausable | under_bad_blocks 0-8191 load read 4096 1 300 --size=16m --continue_on_error=all"
		"error | $pausable | under_bad_blocks 0-7 writes 1"
		"reconnect | $slow | under_outage 200 load read 4096 1"
		"reconnect | $slow | under_reset nvme0 load write 65536 8"
		"reconnect | $slow | under_ana change 500 load rw 4096 4"
		"tag_wait | $narrow | load read 4096 16 800 --numjobs=8"
		"tag_wait | $narrow | threaded_load write 4096 40 800"
		"drive_queue | $shallow | load read 4096 4 800"
		"drive_queue | $shallow | under_scheduler none load write 4096 16 800"
	)
}

# Sets $cases, for TCP.
net_cases() {
	local one='-d 1 -o nr_io_queues=1'
	cases=(
		"behind_large_io | $one | under_large_ios write:1048576:8 load read 4096 1 1000"
		"behind_large_io | $one | under_large_ios read:1048576:8 load read 4096 1 1000"
		"behind_large_io | $one | under_large_ios write:262144:16 load write 4096 4 1000"
		"behind_large_io | $one | under_large_ios read:524288:16 load write 8192 2 1000"
		"cpu_wait | $one | under_hog 30 load write 4096 16 1000"
		"cpu_wait | $one | under_target_hog 200 load write 131072 2 1000"
		"cpu_wait | $one | under_fair_hog -20 load read 4096 1 1000"
		"cpu_wait | $one | under_softirqs 2000 load read 4096 1 1000"
		"socket_full | $one | under_slow_link 200 load write 1048576 16 1000"
		"socket_full | $one | under_small_window 32768 load read 131072 4 1000"
		"socket_full | $one | under_small_send_buffer 16384 load read 131072 2 1000"
		"socket_full | $one | under_small_send_buffer 65536 load write 524288 1 1000"
		"retransmit | -d 1 | under_loss 5 load read 4096 1 1000"
		"retransmit | -d 1 | under_loss 2 load write 131072 8 1000"
		"retransmit | -d 1 | under_loss_from target 10 load read 131072 4 1000"
		"retransmit | -d 1 | under_blackout 700 load write 4096 4"
	)
}

# healthy_cases TRANSPORT: sets $cases.
healthy_cases() {
	local fast="-t $1" memory="-t $1 -b memory" slow="-t $1 -d 20"
	cases=(
		"none | $fast | load read 4096 1 800"
		"none | $fast | load write 4096 8 800"
		"none | $fast | load read 4096 32 800"
		"none | $fast | load write 131072 1 800"
		"none | $memory | load rw 4096 4 800"
		"none | $memory | load read 131072 4 800"
		"none | $slow | load read 4096 1 800"
		"none | $slow | load write 4096 32 800"
		"none | $slow | load rw 65536 8 800"
		"none | $slow | threaded_load read 4096 8 800"
	)
}

# score NAME TRANSPORT PERCENT: so many of $cases must name their cause first.
score() {
	local entry cause options command named index=0 right=0 table=$NTAP_BUILDDIR/cause_matrix/$1-$NTAP_SERIES.md
	record_cases "$2" "${cases[@]}"
	mkdir -p "${table%/*}"
	for entry in "${cases[@]}"; do
		IFS='|' read -r cause options command _ <<<"$entry"
		cp "case$((index++)).json" result.json
		expect 'host.completed | within(1; infinite)' >&2
		named=$(named_causes)
		: "${named:=none}"
		[[ ${named%% *} != "${cause% }" ]] || right=$((right + 1))
		echo "| $cause|$options|$command | ${named// /, } |"
	done >"$table"
	cat "$table"
	cp cases.ntr "${table%.md}.ntr"
	echo "$right of $index right" | tee "${case_folder:?}/note"
	((100 * right >= $3 * index)) || fail "that is under $3%"
}

test_block_causes_over_tcp() { needs long; runs_on 6.12; block_cases tcp; score block-tcp tcp 90; }
test_block_causes_over_rdma() { needs long; runs_on 6.12; block_cases rdma; score block-rdma rdma 90; }
test_net_causes_over_tcp() { needs long; runs_on 6.12; net_cases; score net-tcp tcp 90; }
test_healthy_tcp() { needs long; runs_on 6.12; healthy_cases tcp; score healthy-tcp tcp 100; }
test_healthy_rdma() { needs long; runs_on 6.12; healthy_cases rdma; score healthy-rdma rdma 100; }
