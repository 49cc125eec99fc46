# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# SPDK as vendors ship it: without DWARF, stripped, and in a container. No script here is compiled for a build.

# shellcheck source=testsuite/lab/spdk_runs.sh
source "$(dirname "${BASH_SOURCE[0]}")/../spdk_runs.sh"

# needs_release RELEASE LACK
needs_release() {
	[[ $(<"$SPDK_DIR/VERSION") > $1 ]] || skip "before v$1, $2"
}

# use_stock STRIP_OPTION SCRIPT...: makes `spdk` a copy of the tree's programs and libraries, with less in them.
use_stock() {
	local tree
	tree=$(realpath "$SPDK_DIR")
	[[ ! -f $tree/include/spdk_internal/ntap.h ]] || skip "needs a tree without the patch"
	mkdir -p stock/build/{bin,lib}
	cp "$tree"/build/bin/{nvmf_tgt,spdk_nvme_perf} stock/build/bin
	find "$tree/build/lib" -name '*.so*' -exec cp -Pt stock/build/lib {} +
	find stock -type f -exec strip "$1" {} +
	spdk=$PWD/stock
	ln -sfT "$spdk" spdk
	compile --keep-fields "${@:2}"
}

# use_stock_ends STRIP_OPTION HOST_PIPELINE TARGET_PIPELINE
use_stock_ends() {
	[[ $3 != *rdma* ]] || needs_release 25.09 'RDMA needs huge pages'
	use_stock "$1" -e "profile $3 by op, size"
	mv script.nto target.nto
	compile --keep-fields -e "profile $2 by op, size"
}

# record_ends HOST_COMMAND [HOST_OPTION...]
record_ends() {
	watch run.target --no-causes -G spdk_block_size=512
	ntaprun record --force --no-causes "${@:2}" -o run.host.ntr -c "$1" script.nto >run.out || { cat run.out && return 1; }
	sleep 0.5
	unwatch
}

# both_jobs TRANSPORT [OPTION...]: prints the command. A target's trace has no command ids, so there two I/Os to one
# block at once could not be told apart.
both_jobs() {
	echo "$(spdk_perf "$1" 4 60 read:4096 -w read "${@:2}") && $(spdk_perf "$1" 4 60 write:131072 -w write "${@:2}")"
}
BOTH_JOBS='{op: "read", size: 4096, count: 60}, {op: "write", size: 131072, count: 60}'

# tallied FILE PIPELINE JOBS
tallied() {
	ntap report --format json "$1" >counts.json
	expect_json "invariants, (profile(\"$2\") | about(\"$2\"; none_lost, tallies([$3])))" counts.json
}

has_the_delay() {
	expect_timing '.groups[] | typical_ms("target_subsystem") / 80 | about("share of the delay"; within(0.85; 1.15))'
}

# fetches TRANSPORT: of the last tally, every write did, and no read.
fetches() {
	local stage=write_data
	[[ $1 == tcp ]] || stage=rdma_read
	expect_json "profile(\"spdk_$1_target\").groups[] | (if .by.op == \"write\" then .total.count else 0 end) as \$fetched
		| stage(\"$stage\").count | equals(\$fetched)" counts.json
}

saw_both_jobs() {
	tallied run.host.ntr "spdk_$1_host" "$BOTH_JOBS"
	tallied run.target.ntr "spdk_$1_target" "$BOTH_JOBS"
	fetches "$1"
	join run "spdk_$1"_{host,target}
	has_the_delay
}

by_symbols() {
	local from=127.0.0.1
	[[ $1 == tcp ]] || from=192.0.2.2
	use_stock_ends --strip-debug "spdk_$1"_{host,target}
	in_guest spdk_serve "$1" 80000
	run in_guest record_ends "$(both_jobs "$1")"
	expect_status 0
	grep -q "spdk_$1_target: by uprobes .* (with the layouts of " stderr || fail "$(<stderr)"
	saw_both_jobs "$1"
	expect_jsonl "map([.other_device, .status, .other_status, .nqn, .nsid, .target_address, .host_address, .host_nqn]) | unique
		| equals([[\"Delay0\", 0, 0, \"$spdk_nqn\", 1, \"$(spdk_address "$1")\", \"$from\", \"$spdk_nqn-host\"]])" rows.json
	[[ $1 != tcp ]] ||
		expect_jsonl 'map(select(.nstack_submission_ns and .nstack_completion_ns and .network_ns)) | length | within(104; 120)' rows.json
}

test_tcp_without_dwarf() { runs_on 6.12; by_symbols tcp; }
test_rdma_without_dwarf() { runs_on 6.12; by_symbols rdma; }

# The bdev takes ten minutes over each of three reads.
hang_and_look() {
	spdk_serve tcp 600000000
	sh -c "exec stdbuf -oL $(spdk_perf tcp 3 3 read:4096)" >perf.log 2>&1 &
	wait_until grep -qs 'Launching workers' perf.log
	sleep 2
	ntaprun --format json --no-causes -T 2 spdk_tcp_stages >result.json
}

test_runner_finds_ios_that_hang_from_before_it_without_dwarf() {
	runs_on 6.12
	use_stock --strip-debug -e 'probe begin {}'
	in_guest hang_and_look
	expect 'both_ends(([.started, .found] | equals([0, 3])), ([.stuck[].fields | [.op, .size]] | unique | equals([["read", 4096]])))'
	expect '[host, target | [.stuck[].fields | [.lba, .command_id]] | sort] | .[0] == .[1]'
}

# Its own trace.

# advised PART: the masks that the last run asked for.
advised() {
	grep -oP "\S+(?= for an? $1)" stderr | head -n 1 | grep . || fail "$(<stderr)"
}

ask_for_advice() {
	spdk_serve tcp 0
	ntaprun --no-causes -T 0.1 target.nto || true
	spdk_stop
}

test_stripped_ends_are_read_by_the_tracepoints_that_ntap_asks_for() {
	runs_on 6.12
	needs_release 26.01 'spdk_nvme_perf keeps no trace'
	local target_masks host_masks
	use_stock_ends --strip-all spdk_tcp_{host,target}
	run in_guest ask_for_advice
	target_masks=$(advised 'TCP target') host_masks=$(advised 'TCP host')
	in_guest spdk_serve tcp 80000 -e "$target_masks"
	run in_guest record_ends "$(both_jobs tcp -y "$host_masks")" --attach ring -G spdk_block_size=512
	expect_status 0
	expect_stderr_has 'spdk_tcp_target: by the rings of /dev/shm/nvmf_trace.pid'
	saw_both_jobs tcp
	expect_json 'any(.losses[]; .message | test("no status, so failures are not counted"))' counts.json
	ntap dump --format json run.target.ntr >rows.json
	expect_jsonl "map([.device, .nqn, .host_address, .core, .status, .command_id, .controller_id, .nsid]) | unique
		| equals([[\"Delay0\", \"$spdk_nqn\", \"127.0.0.1\", 0, null, null, null, null]])" rows.json
}

# The build could be probed, but its trace is cheaper.
trace_joins_the_kernel() {
	use_stock_ends --strip-debug "nvme_$1_host" "spdk_$1_target"
	in_guest spdk_serve "$1" 80000 -e "nvmf_$1,bdev"
	disk=$(in_guest fabric reach "$1")
	guest_script workload fio_jobs 4 120 write:8192
	run in_guest record_ends ./workload
	expect_stderr_has "spdk_$1_target: by the rings of"
	expect_stderr_lacks 'by uprobes'
	tallied run.target.ntr "spdk_$1_target" '{op: "write", size: 8192, count: 120}'
	fetches "$1"
	join run "nvme_$1_host" "spdk_$1_target"
	has_the_delay
	in_guest fabric down
}

test_tcp_trace_joins_the_kernel() { runs_on 6.12; trace_joins_the_kernel tcp; }
test_rdma_trace_joins_the_kernel() { runs_on 6.12; trace_joins_the_kernel rdma; }

# A container.

# contained COMMAND...: in its own mounts and process ids, where the tree is /opt and there is no $spdk.
contained() {
	local root=/run/root.$BASHPID folder
	mkdir -p "$root"/{opt,usr,etc,dev,sys,proc,tmp,run,var/tmp,old}
	ln -s usr/{bin,sbin,lib,lib64} "$root"
	cp -r "$spdk/build" target.json "$root/opt"
	mount --bind "$root" "$root"
	for folder in usr etc dev sys; do
		mount --rbind /$folder "$root/$folder"
	done
	mount -t tmpfs shm "$root/dev/shm"
	mount -t proc proc "$root/proc"
	ln -s ../run "$root/var/run"
	cd "$root" && pivot_root . old && umount -l old && cd /opt || exit
	LD_LIBRARY_PATH=/opt/build/lib exec "/opt/${1#"$spdk/"}" "${@:2}"
}

# count_in_container OPTION...: of the target.
count_in_container() {
	export -f contained
	export spdk
	spdk_wrapper=(unshare --mount --pid --fork --kill-child bash -c 'contained "$@"' contained)
	spdk_serve tcp 1000 "$@"
	spdk_wrapper=()
	watch run --no-causes -G spdk_block_size=512
	sh -c "$(spdk_perf tcp 2 30 read:4096)" >perf.log
	sleep 0.5
	unwatch
	spdk_stop KILL
}

test_target_in_a_container_is_found_in_both_ways() {
	runs_on 6.12
	use_stock --strip-debug -e 'profile spdk_tcp_target by op, size'
	run in_guest count_in_container
	grep -q 'by uprobes on the functions of /proc/[0-9]*/root/opt/build/' stderr || fail "$(<stderr)"
	tallied run.ntr spdk_tcp_target '{op: "read", size: 4096, count: 30}'
	run in_guest count_in_container -e nvmf_tcp,bdev
	expect_stderr_has 'by the rings of /dev/shm/nvmf_trace.pid1 (process '
	tallied run.ntr spdk_tcp_target '{op: "read", size: 4096, count: 30}'
}
