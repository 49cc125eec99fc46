# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# Three hops: the kernel's host, a real SPDK that mirrors its I/O with raid1, and another that has
# the two replicas. One of those is behind a delay bdev, which is the known answer.

# shellcheck source=testsuite/lab/spdk_runs.sh
source "$(dirname "${BASH_SOURCE[0]}")/../spdk_runs.sh"

# serve_replicas TRANSPORT: in the folder `replicas`.
serve_replicas() (
	mkdir -p replicas && cd replicas || exit
	spdk_bdevs="$(spdk_null_bdev Null0), $(spdk_null_bdev Null1), $(spdk_delay_bdev Null1 40000)"
	spdk_offers="$(spdk_offer "$1" Null0 "$spdk_nqn-quick" 4421), $(spdk_offer "$1" Delay0 "$spdk_nqn-slow" 4421)"
	spdk_serve "$1" 0
)

# attach_replica TRANSPORT NAME
attach_replica() {
	spdk_call bdev_nvme_attach_controller "\"name\": \"$2\", \"subnqn\": \"$spdk_nqn-$2\", $(spdk_place "$1" 4421)"
}

# serve_mirror TRANSPORT: that of the replicas. The host comes over TCP.
serve_mirror() {
	spdk_wrapper=(nice -n 19) # the two reactors have both CPUs
	serve_replicas "$1"
	spdk_bdevs="$(spdk_call bdev_nvme_set_options '"keep_alive_timeout_ms": 0'),
		$(attach_replica "$1" quick), $(attach_replica "$1" slow),
		$(spdk_call bdev_raid_create '"name": "Mirror", "raid_level": "raid1", "base_bdevs": ["quickn1", "slown1"]')"
	spdk_offers=$(spdk_offer tcp Mirror)
	spdk_serve tcp 0 -m 2
}

record_hops() {
	local recorders=()
	watch gateway --no-causes -x "$(<target.pid)"
	recorders+=("$watcher")
	watch replicas --no-causes -x "$(<replicas/target.pid)"
	recorders+=("$watcher")
	ntaprun record --force --no-causes -o host.ntr -c ./workload script.nto >run.out
	sleep 0.5
	kill -TERM "${recorders[@]}"
	wait "${recorders[@]}"
}

mixed_load() {
	fio_jobs 4 100 write:4096
	fio_jobs 2 40 write:65536
	fio_jobs 4 100 read:4096
}

# mirrors TRANSPORT
mirrors() {
	use_spdk -e "profile spdk_tcp_target by op, size profile spdk_$1_host? profile spdk_rdma_target?"
	! has_first_patch || skip "this patch does not tell of an I/O's buffer"
	mv script.nto target.nto
	compile --keep-fields -e 'profile nvme_tcp_host by op, size'
	in_guest serve_mirror "$1"
	disk=$(in_guest fabric reach tcp)
	guest_script workload mixed_load
	in_guest record_hops
	in_guest fabric down

	ntap report --format json replicas.ntr host.ntr gateway.ntr >joined.json
	expect_json 'invariants, ([.profiles[].pipeline] | equals(["nvme_tcp_host"]))' joined.json
	jq '.profiles[0]' joined.json >result.json
	expect '([.completed, .join.matched, .join.onward.followed] | equals([240, 240, 240])), (.join.onward.join.matched | within(232; 240))'
	expect_timing ".join.onward.servers[0] | (.fields.nqn | equals(\"$spdk_nqn-slow\")), (.raced | within(133; 140))"
	expect_timing '.groups[] | select(.by.op == "write") | typical_ms("far_target_subsystem") / 40 | within(0.85; 1.25)'
	ntap dump --format json host.ntr gateway.ntr replicas.ntr >rows.json
	expect_jsonl 'map([.op == .onward_op, .lba == .onward_lba, .size == (.far_size // .onward_size), .other_device, .onward_count == (if .op == "write" then 2 else 1 end)])
		| unique | equals([[true, true, true, "Mirror", true]])' rows.json
}

test_write_waits_for_the_slow_one_of_two_tcp_replicas() { runs_on 6.12; mirrors tcp; }
test_write_waits_for_the_slow_one_of_two_rdma_replicas() { runs_on 6.12; mirrors rdma; }
