# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# Two hosts and one target. Each host is a controller with an NQN and an address of its own.

: "${disk=}"

NORTH=nqn.2014-08.org.example:north
EAST=nqn.2014-08.org.example:east
NORTH_OPTIONS=hostnqn=$NORTH,hostid=11111111-1111-4111-8111-111111111111
NVMET=/sys/kernel/config/nvmet

# with_east DEVICE COMMAND...: a second host, over IPv6, has that device as $east. It comes by a
# subsystem of its own, or the two would be paths of one disk.
with_east() {
	local subsystem=$NVMET/subsystems/$EAST.volume port=$NVMET/ports/9 instance status=0
	mkdir -p $subsystem/namespaces/1 $port
	echo -n "$1" >$subsystem/namespaces/1/device_path
	echo 1 | tee $subsystem/namespaces/1/enable >$subsystem/attr_allow_any_host
	echo ipv6 >$port/addr_adrfam
	echo tcp >$port/addr_trtype
	echo ::1 >$port/addr_traddr
	echo 4429 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/
	{
		echo "transport=tcp,traddr=::1,trsvcid=4429,nqn=$EAST.volume,keep_alive_tmo=120,hostnqn=$EAST,hostid=22222222-2222-4222-8222-222222222222" >&3
		IFS='=,' read -r _ instance _ <&3
	} 3<>/dev/nvme-fabrics
	east=/dev/nvme${instance}n1
	wait_until test -b "$east"
	: <"$east"
	"${@:2}" || status=$?
	echo 1 >"/sys/class/nvme/nvme$instance/delete_controller"
	rm $port/subsystems/*
	rmdir $port $subsystem/namespaces/1 $subsystem
	return $status
}

read_from_both() {
	reads 3
	disk=$east reads 5
}

profile_both() {
	ntaprun --format json -o result.json -c "env east=$east ./workload" script.nto
}

test_peer_fields() {
	connect -o "$NORTH_OPTIONS,host_traddr=127.0.0.7"
	compile -e 'profile nvme_tcp_host by target_address
		profile nvme_tcp_target by host_nqn, host_address'
	guest_script workload read_from_both
	in_guest with_east /dev/backing profile_both
	expect 'host | tallies([{target_address: "127.0.0.1", count: 3}, {target_address: "::1", count: 5}])'
	expect "target | tallies([{host_nqn: \"$EAST\", host_address: \"::1\", count: 5},
		{host_nqn: \"$NORTH\", host_address: \"127.0.0.7\", count: 3}])"
}

test_rdma_peer_fields() {
	needs long
	connect -t rdma -o "$NORTH_OPTIONS"
	compile -e 'profile nvme_rdma_host by target_address
		profile nvme_rdma_target by host_nqn, host_address'
	profile -- reads 3
	expect 'profile("nvme_rdma_host") | tallies([{target_address: "192.0.2.1", count: 3}])'
	expect "profile(\"nvme_rdma_target\")
		| tallies([{host_nqn: \"$NORTH\", host_address: \"192.0.2.2\", count: 3}])"
}

# It takes 10 ms for an I/O, and serves one at a time.
make_narrow_disk() {
	local null_disk=/sys/kernel/config/nullb/narrow
	modprobe null_blk nr_devices=0
	[[ -d ${null_disk%/*} ]] || mount -t configfs config /sys/kernel/config
	mkdir $null_disk
	echo 1 >$null_disk/hw_queue_depth
	echo 2 >$null_disk/irqmode
	echo 10000000 >$null_disk/completion_nsec
	echo 1 >$null_disk/power
	echo mq-deadline >/sys/block/narrow/queue/scheduler
	echo 64 >/sys/block/narrow/queue/nr_requests
}

# North reads one block at a time for 5 s. East reads 6 at a time, for 2 s of them. One fio would give
# the second job both disks.
quiet_and_noisy() {
	local job=(--size=64m --rw=randread --time_based) north
	lean_fio "${job[@]}" --name=north --runtime=5 &
	north=$!
	disk=$east lean_fio "${job[@]}" --name=east --ioengine=libaio --iodepth=6 --startdelay=1 --runtime=2
	wait $north
}

record_all() {
	local name recorders=()
	rm -f ./*.log
	ntaprun record --force -o north.ntr -G address=127.0.0.1 host.nto 2>north.log &
	recorders+=($!)
	ntaprun record --force -o east.ntr -G address=::1 host.nto 2>east.log &
	recorders+=($!)
	ntaprun record --force -o target.ntr target.nto 2>target.log &
	recorders+=($!)
	for name in north east target; do
		wait_until grep -qs recording $name.log
	done
	quiet_and_noisy
	kill "${recorders[@]}"
	wait "${recorders[@]}"
}

test_noisy_neighbour_is_named() {
	needs long
	in_guest make_narrow_disk
	connect -b /dev/narrow -o "$NORTH_OPTIONS"
	compile --keep-fields -e 'global address = ""
		profile nvme_tcp_host by op, size if target_address == address'
	mv script.nto host.nto
	compile --keep-fields -e 'profile nvme_tcp_target by op, size'
	mv script.nto target.nto
	in_guest with_east /dev/narrow record_all

	ntap report --format json north.ntr east.ntr target.ntr >result.json
	expect '.profiles[0] | (.completed - .filtered) as $all | .join.matched | within(0.99 * $all; $all)'
	expect '.neighbours | map(.fields) | equals([{device: "narrow"}])'
	expect_timing '.neighbours[0].hosts | map([.recording, .harm == "slowed"])
		| equals([["north.ntr", true], ["east.ntr", false]])'
	expect_timing '.neighbours[0].hosts[0] | (.slowed.quiet_ns | within(10e6; 15e6)),
		(.slowed.typical_ns | within(25e6; 200e6)), (.behind[0].behind_ns | within(1e9; 2.4e9))'

	ntap report --format json --by host_nqn target.ntr >result.json
	expect_timing ".neighbours[0].hosts[0] | [.name, .slowed.by]
		| equals([\"$NORTH at 127.0.0.1\", \"$EAST at ::1\"])"
}
