# shellcheck shell=bash
# Faults in the block layer, the NVMe core and the drive, as causes.sh describes them.

: "${disk=}"

# under_throttle LIMITS COMMAND...: LIMITS is a number of IOPS, or as io.max takes them.
under_throttle() {
	local limits=$1 cgroup=/sys/fs/cgroup/limited
	[[ $limits == *=* ]] || limits="riops=$1 wiops=$1"
	echo +io >/sys/fs/cgroup/cgroup.subtree_control
	[[ -d $cgroup ]] || mkdir $cgroup
	echo "$(<"/sys/block/${disk#/dev/}/dev") $limits" >$cgroup/io.max
	(
		echo $BASHPID >$cgroup/cgroup.procs
		"${@:2}"
	)
	echo "$(<"/sys/block/${disk#/dev/}/dev") rbps=max wbps=max riops=max wiops=max" >$cgroup/io.max
}

# Only cgroup v1 can limit the root, where the target's workers are. This lasts until the next boot.
move_io_controller_to_v1() {
	echo -io >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p /run/blkio
	mount -t cgroup -o blkio blkio /run/blkio
}

# under_target_throttle IOPS COMMAND...: on reads, after move_io_controller_to_v1.
under_target_throttle() {
	echo "$(</sys/block/backing/dev) $1" >/run/blkio/blkio.throttle.read_iops_device
	"${@:2}"
}

# under_scheduler NAME COMMAND...: at both ends, until the fabric goes down.
under_scheduler() {
	local name
	for name in backing $(paths); do echo "$1" >"/sys/block/$name/queue/scheduler"; done
	"${@:2}"
}

stall_drive() {
	dmsetup suspend --noudevsync --nolockfs pausable
	pause "$1"
	dmsetup resume --noudevsync pausable
}

# under_stall MS COMMAND...: for the back end `pausable`.
under_stall() { during stall_drive "$1" -- "${@:2}"; }

# under_bad_blocks RANGE COMMAND...: of sectors, for the back end `memory`. The command may fail.
under_bad_blocks() {
	echo "+$1" >/sys/kernel/config/nullb/backing/badblocks
	"${@:2}" 2>/dev/null || true
	echo "-$1" >/sys/kernel/config/nullb/backing/badblocks
}

# The fault is in the first port, whose controller is nvme0.
close_port() {
	local link=(/sys/kernel/config/nvmet/ports/1/subsystems/*)
	rm "${link[0]}"
	pause "$1"
	ln -s "/sys/kernel/config/nvmet/subsystems/${link[0]##*/}" "${link[0]}"
}

# under_outage MS COMMAND...: the target closes its connections, and refuses new ones for that long.
under_outage() { during close_port "$1" -- "${@:2}"; }

reset_controller() { echo 1 >"/sys/class/nvme/$1/reset_controller"; }

# under_reset CONTROLLER COMMAND...
under_reset() { during reset_controller "$1" -- "${@:2}"; }

set_ana_state() {
	local state=/sys/kernel/config/nvmet/ports/1/ana_groups/1/ana_state
	echo "$1" >$state
	pause "$2"
	echo optimized >$state
}

# under_ana STATE MS COMMAND...
under_ana() { during set_ana_state "$1" "$2" -- "${@:3}"; }

has_lost() { [[ $(<"/sys/class/nvme/$1/state") != live ]]; }

# Until the host gives the connection up.
cut_wire() {
	local wire=lo
	[[ $(</sys/class/nvme/nvme0/transport) == tcp ]] || wire=roce_host
	tc qdisc add dev $wire root netem loss 100%
	wait_until has_lost nvme0
	tc qdisc delete dev $wire root
}

# under_silence MS COMMAND...: the target hears nothing, and I/Os time out after so long.
under_silence() {
	local path
	for path in $(paths); do echo "$1" >"/sys/block/$path/queue/io_timeout"; done
	during cut_wire -- "${@:2}"
}
