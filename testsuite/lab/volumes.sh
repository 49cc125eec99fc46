# shellcheck shell=bash
# In a guest: disks, the volumes that can be stacked on them, and file systems. Each sets $disk.

# null_disk NAME SCHEDULER MS [SETTING=VALUE...]: sets $disk.
null_disk() {
	local folder=/sys/kernel/config/nullb/$1 setting
	[[ -d /sys/module/null_blk ]] || modprobe null_blk nr_devices=0
	[[ -d ${folder%/*} ]] || mount -t configfs config /sys/kernel/config
	mkdir "$folder"
	for setting in size=1024 irqmode=$(($3 ? 2 : 1)) completion_nsec=$(($3 * 1000000)) "${@:4}" power=1; do
		echo "${setting#*=}" >"$folder/${setting%=*}"
	done
	echo "$2" >"/sys/block/$1/queue/scheduler"
	disk=/dev/$1
}

# memory_disk NAME MS
memory_disk() { null_disk "$1" none "$2" memory_backed=1 size=400; }

# dm_volume NAME TABLE...: the table is without its first two numbers.
dm_volume() {
	modprobe dm_mod
	dmsetup create "$1" --noudevsync --table "0 ${sectors:-700000} ${*:2}"
	disk=/dev/$(dmsetup info -c --noheadings -o blkdevname "$1")
}

multipath_volume() {
	modprobe dm_round_robin
	dm_volume multipath multipath 1 queue_if_no_path 0 1 1 round-robin 0 1 1 "$disk" 1
}

crypt_volume() {
	modprobe dm_crypt
	dm_volume crypt crypt aes-xts-plain64 "$(printf '%064d' 1234567)" 0 "$disk" 0
}

thin_volume() {
	local data=$disk
	modprobe dm_thin_pool
	memory_disk metadata 0
	sectors=690000 dm_volume pool thin-pool "$disk" "$data" 128 0 1 skip_block_zeroing
	dmsetup message pool 0 create_thin 0
	dm_volume thin thin "$disk" 0
}

# md_array LEVEL DISK...: it has no superblock, and is taken to be in sync.
md_array() {
	local md=/sys/block/md0/md member slot=0
	modprobe "${1/5/456}"
	echo md0 >/sys/module/md_mod/parameters/new_array
	echo none >$md/metadata_version
	echo "$1" >$md/level
	echo $(($# - 1)) >$md/raid_disks
	[[ $1 == raid1 ]] || { echo 65536 >$md/chunk_size && echo 2 >$md/layout; }
	for member in "${@:2}"; do
		cat "/sys/block/${member#/dev/}/dev" >$md/new_dev
		echo $((slot++)) >"$md/dev-${member#/dev/}/slot"
	done
	echo 345088 >$md/component_size
	echo none >$md/resync_start
	echo active >$md/array_state
	disk=/dev/md0
}

# file_system ext4|xfs [JOURNAL_DISK]: mounts it at /mnt/fs.
file_system() {
	local options=defaults
	if [[ $1 == xfs ]]; then
		mkfs.xfs -qfK ${2:+-l "logdev=$2,size=64m"} "$disk"
		options=${2:+logdev=$2}
	else
		[[ -z ${2-} ]] || mkfs.ext4 -qF -b 4096 -O journal_dev "$2" 2048
		mkfs.ext4 -qF -b 4096 -E nodiscard,lazy_journal_init ${2:+-J "device=$2"} "$disk" 4096
		options=noinit_itable${2:+,journal_path=$2}
	fi
	mountpoint -q /mnt || mount -t tmpfs none /mnt
	mkdir -p /mnt/fs
	mount -t "$1" -o "${options:-defaults}" "$disk" /mnt/fs
}

# Leaves the disks at the bottom, which `fabric down` removes.
unstack() {
	local name
	! mountpoint -q /mnt/fs || umount /mnt/fs
	for name in crypt thin pool delay md0 multipath; do
		if [[ $name == md0 && -d /sys/block/md0/md ]]; then
			echo clear >/sys/block/md0/md/array_state
		elif dmsetup info $name >/dev/null 2>&1; then
			wait_until dmsetup remove --noudevsync $name
		fi
	done
}
