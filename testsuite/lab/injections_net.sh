# shellcheck shell=bash
# Faults of the network and the CPUs, in the form that causes.sh describes. They run in the guest.

# The network.

wires() {
	local wire
	for wire in /sys/class/net/{lo,roce_*}; do
		[[ ! -d $wire ]] || echo "${wire##*/}"
	done
}

# shape add|change|delete [NETEM_OPTION...]
shape() {
	local wire
	for wire in $(wires); do
		echo "qdisc $1 dev $wire root ${2:+netem limit 10000} ${*:2}"
	done | tc -batch -
}

# then_mend MENDING COMMAND...: keeps the command's status.
then_mend() {
	local status=0
	"${@:2}" || status=$?
	eval "$1"
	return $status
}

# under_netem 'NETEM_OPTION...' COMMAND...
under_netem() {
	shape add "$1"
	then_mend 'shape delete' "${@:2}"
}

# under_loss PERCENT COMMAND...: in both directions.
under_loss() {
	under_netem "loss $1%" "${@:2}"
}

# under_loss_from host|target PERCENT COMMAND...: of the TCP packets that this end sends.
under_loss_from() {
	local port=sport
	[[ $1 == target ]] || port=dport
	tc -batch - <<-COMMANDS
		qdisc add dev lo root handle 1: prio bands 2 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
		qdisc add dev lo parent 1:2 netem loss $2%
		filter add dev lo parent 1: protocol ip u32 match ip $port 4420 0xffff flowid 1:2
	COMMANDS
	then_mend 'tc qdisc delete dev lo root' "${@:3}"
}

# under_blackout MS COMMAND...: the link drops everything for that long.
under_blackout() {
	during under_loss 100 pause "$1" -- "${@:2}"
}

# under_slow_link MBIT COMMAND...
under_slow_link() {
	under_netem "rate $1mbit" "${@:2}"
}

reset_controllers() {
	local controller
	for controller in /sys/class/nvme-fabrics/ctl/nvme*; do
		echo 1 >"$controller/reset_controller"
	done
}

# with_sysctl NAME VALUE COMMAND...: of net.ipv4. It holds only for new sockets.
with_sysctl() {
	local file=/proc/sys/net/ipv4/$1 before
	before=$(<"$file")
	echo "$2" >"$file"
	reset_controllers
	then_mend "echo '$before' >$file; reset_controllers" "${@:3}"
}

# under_small_window BYTES COMMAND...: a small buffer matters only where a round trip takes time.
under_small_window() {
	with_sysctl tcp_rmem "4096 $1 $1" under_netem 'delay 2ms' "${@:2}"
}

# under_small_send_buffer BYTES COMMAND...
under_small_send_buffer() {
	with_sysctl tcp_wmem "4096 $1 $1" under_netem 'delay 2ms' "${@:2}"
}

# under_large_ios OP:BYTES:DEPTH LOAD...: a second job of the same fio, so LOAD must give its time.
# The fabric should have one queue.
under_large_ios() {
	local op bytes depth
	IFS=: read -r op bytes depth <<<"$1"
	"${@:2}" --name="$op:$bytes" --rw="rand$op" --bs="$bytes" --ioengine=libaio --iodepth="$depth" \
		--time_based --runtime="${6}ms"
}

# The CPUs. With one queue, the host's worker runs on CPU 0, and the target's where packets arrive.

# spin_and_rest CPU 'CHRT_OPTION...' NICE BUSY_MS REST_MS: until /run/hogging is gone.
spin_and_rest() {
	local self=$BASHPID end_us
	printf hog >/proc/$self/comm
	taskset -pc "$1" $self >/dev/null
	renice -n "$3" -p $self >/dev/null
	# shellcheck disable=SC2086
	chrt -p $2 $self
	: >/run/hogging
	while [[ -f /run/hogging ]]; do
		pause "$5"
		end_us=$((${EPOCHREALTIME/./} + $4 * 1000))
		while ((${EPOCHREALTIME/./} < end_us)); do :; done
	done
}

# hogging CPU 'CHRT_OPTION...' NICE BUSY_MS REST_MS COMMAND...: the command runs on the other CPU.
hogging() (
	taskset -pc $((1 - $1)) $BASHPID >/dev/null
	spin_and_rest "${@:1:5}" &
	until [[ -f /run/hogging ]]; do pause 20; done
	then_mend "rm /run/hogging; wait $!" "${@:6}"
)

# under_hog MS COMMAND...: a real-time task takes CPU 0 for that long, every so often.
under_hog() {
	hogging 0 '--fifo 50' 0 "$1" "$1" "${@:2}"
}

# under_fair_hog NICE COMMAND...: an ordinary task wants CPU 0 all the time.
under_fair_hog() {
	hogging 0 '--other 0' "$1" 500 1 "${@:2}"
}

# receiving_on CPU COMMAND...
receiving_on() {
	local steering=/sys/class/net/lo/queues/rx-0/rps_cpus
	echo $((1 << $1)) >$steering
	then_mend "echo 0 >$steering" "${@:2}"
}

# under_target_hog MS COMMAND...: as under_hog, on CPU 1, where only the target's TCP worker runs.
under_target_hog() {
	receiving_on 1 hogging 1 '--fifo 50' 0 "$1" "$1" "${@:2}"
}

# on_cpu CPU COMMAND...: over RDMA, all of an I/O's work stays where it was submitted.
on_cpu() (
	taskset -pc "$1" $BASHPID >/dev/null
	"${@:2}"
)

# under_softirqs RULES COMMAND...: soft interrupts hold CPU 0. They pass a flood of packets, on a wire of
# its own, through that many filters. The fabric's packets go to CPU 1, so that none is lost.
under_softirqs() (
	taskset -pc 1 $BASHPID >/dev/null
	ip -batch - <<-COMMANDS
		link add flood type veth peer name sink
		address add 198.51.100.1/24 dev flood
		link set flood mtu 576 up
		link set sink up
		neighbour add 198.51.100.2 dev flood lladdr 02:00:00:00:00:01
	COMMANDS
	{
		echo 'qdisc add dev sink ingress'
		printf 'filter add dev sink ingress protocol ip prio 1 u32 match ip dport 1 0xffff%.0s\n' $(seq "$1")
	} | tc -batch -
	echo 1 >/sys/class/net/sink/queues/rx-0/rps_cpus
	dd if=/dev/zero bs=20000 status=none >/dev/udp/198.51.100.2/9 &
	then_mend "kill $!; ip link delete flood" receiving_on 1 "${@:2}"
)
