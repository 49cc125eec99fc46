# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# What the tests of the real SPDK share. They use the built tree $SPDK_DIR, patched or not.

: "${disk=}"
# shellcheck source=testsuite/lab/spdk.sh
source "$(dirname "${BASH_SOURCE[0]}")/spdk.sh"
# shellcheck source=testsuite/lab/causes.sh
source "$(dirname "${BASH_SOURCE[0]}")/causes.sh"
# shellcheck source=testsuite/lab/injections_net.sh
source "$(dirname "${BASH_SOURCE[0]}")/injections_net.sh"
[[ ! -L spdk ]] || spdk=$(readlink spdk)

# use_spdk SCRIPT [OPTION...]: sets $way, and compiles script.nto for the tree's two programs.
use_spdk() {
	spdk=$(realpath "$SPDK_DIR")
	ln -sfT "$spdk" spdk
	way='by uprobes'
	[[ ! -f $spdk/include/spdk_internal/ntap.h ]] || way='by the marks'
	LD_LIBRARY_PATH=$spdk/build/lib compile --keep-fields "$@" \
		-c "$spdk/build/bin/nvmf_tgt $spdk/build/bin/spdk_nvme_perf"
}

# use_ends HOST_PIPELINE TARGET_PIPELINE: one machine has both, so each recorder gets only its own.
use_ends() {
	use_spdk -e "profile $2? by op, size"
	mv script.nto target.nto
	use_spdk -e "profile $1? by op, size"
}

# watch NAME OPTION...: records in the background, until `unwatch`.
watch() {
	rm -f watcher.log
	[[ -f target.nto ]] || cp script.nto target.nto
	ntaprun record --force -o "$1.ntr" "${@:2}" target.nto </dev/null >watcher.log 2>&1 &
	watcher=$!
	wait_until grep -qs 'ntaprun: recording' watcher.log || { cat watcher.log >&2 && return 1; }
}

unwatch() {
	kill -TERM "$watcher"
	wait "$watcher"
	cat watcher.log >&2
}

# record_both NAME SAMPLE HOST_COMMAND: the target is SPDK's if one runs, and else the kernel's.
record_both() {
	local chosen=()
	[[ ! -f target.pid ]] || chosen=(-x "$(<target.pid)")
	watch "$1.target" --sample "$2" "${chosen[@]}"
	ntaprun record --force --sample "$2" -o "$1.host.ntr" -c "$3" script.nto >"$1.out" || { cat "$1.out" && return 1; }
	sleep 0.5
	unwatch
}

# record_perf NAME SAMPLE ARGUMENTS of spdk_perf
record_perf() {
	record_both "$1" "$2" "$(spdk_perf "${@:3}")"
}

# join NAME HOST_PIPELINE TARGET_PIPELINE: leaves their joined profile in result.json.
join() {
	ntap report --format json "$1.target.ntr" "$1.host.ntr" >joined.json
	expect_json invariants joined.json
	jq --arg host "$2" '.profiles[] | select(.pipeline == $host)' joined.json >result.json
	expect ".join.pipeline | equals(\"$3\")"
	expect '.join.matched / .completed | about("share joined"; within(0.99; 1))'
	ntap dump --format json "$1.host.ntr" "$1.target.ntr" >rows.json
	expect_jsonl 'map(select(.match == "matched" and .size != .other_size)) | length | equals(0)' rows.json
	# The figures are left for docs/spdk.md.
	jq -c --arg tree "$spdk" '{$tree, pipeline, other: .join.pipeline, sample, completed, matched: .join.matched, overlapped: .join.overlapped,
		target_subsystem_p50_ns: [.groups[].stages[] | select(.name == "target_subsystem").p50_ns]}' result.json \
		>>"$NTAP_BUILDDIR/spdk_joins.json"
}

# The patch's first revision has only the marks at which I/Os end.
has_first_patch() {
	[[ $way == 'by the marks' ]] && ! grep -q NTAP_REVISION "$spdk/include/spdk_internal/ntap.h"
}
