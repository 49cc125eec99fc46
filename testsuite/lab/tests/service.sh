# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in claims is jq's.
# ntap left on: as monitoring/ runs it under systemd and in a pod, and as modules come and go.

: "${disk=}"

docker_id=3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a0001
pod_uid=0c1d2e3f-4a5b-6c7d-8e9f-a0b1c2d3e4f5
cgroups=/sys/fs/cgroup/test/machine # all that systemd sees of them

# In the guest.

has_said() {
	(($(grep -c -- "$1" /run/ntap.log) >= ${2:-1}))
}

has_said_or_failed() {
	has_said "$@" || has_said 'error: '
}

# await TEXT [TIMES]
await() {
	wait_until has_said_or_failed "$@" && has_said "$@" && return
	cat /run/ntap.log >&2
	dmesg | tail -n 20 >&2
	return 1
}

scrape() {
	busybox wget -qO- http://127.0.0.1:9464/metrics
}

# Only another user than the service's can read these.
make_node() {
	local config=/var/lib/docker/containers/$docker_id/config.v2.json
	mkdir -p "${config%/*}" "/var/log/pods/shop_db-0_$pod_uid" /home/spdk \
		"$cgroups"/{"docker/$docker_id","kubepods/pod$pod_uid/${docker_id%1}2"}
	echo '{"Name":"/web_1"}' >"$config"
	cp stamper /home/spdk/
	chown -R nobody /home/spdk /var/lib/docker /var/log/pods
	chmod 700 /home/spdk /var/lib/docker/containers /var/log/pods
	: >/run/ntap.log
}

# The guest has its own init, so this is the first process of a namespace. It knows no other unit.
start_systemd() {
	mkdir -p /run/units/ntap.service.d
	cp ntap.service /run/units
	install ntaprun /usr/local/bin
	printf '[Service]\nStandardOutput=append:/run/ntap.log\n' >/run/units/ntap.service.d/log.conf
	printf '[Unit]\n' | tee /run/units/{sysinit,basic}.target >/dev/null
	(
		echo $BASHPID >"$cgroups/cgroup.procs"
		exec env -i container=lab SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/none \
			SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/none unshare --pid --fork --mount-proc --cgroup \
			sh -c 'umount /sys/fs/cgroup && mount -t cgroup2 cgroup /sys/fs/cgroup &&
				exec /lib/systemd/systemd --system --unit=ntap.service --log-target=kmsg'
	) >systemd.log 2>&1 &
	wait_until pgrep -P $! >systemd.pid
}

on_node() {
	if [[ -f systemd.pid ]]; then
		nsenter --target "$(<systemd.pid)" --pid --mount "$@"
	else
		"$@"
	fi
}

# What a container runtime makes of the two files: the image's root, read-only, with the pod's mounts.
run_pod() {
	local root=/run/pod from to line name path arguments capabilities
	mkdir -p $root/{proc,sys,dev}
	read -r _ from to < <(grep ^COPY Containerfile)
	cp "$from" "$root$to"
	mount --bind $root $root
	mount -t proc proc $root/proc
	mount -t sysfs -o ro sys $root/sys
	while read -r line; do
		[[ $line =~ name:\ ([a-z]+),\ mountPath:\ ([^,}]+) ]]
		name=${BASH_REMATCH[1]} to=$root${BASH_REMATCH[2]}
		path=$(sed -n "s/.*name: $name, hostPath: {path: \([^,]*\),.*/\1/p" daemonset.yml)
		mkdir -p "$path" "$to"
		mount --bind "$path" "$to"
		[[ $line != *'readOnly: true'* ]] || mount -o remount,bind,ro "$to"
	done < <(grep mountPath daemonset.yml)
	mount -o remount,bind,ro $root
	mapfile -t arguments < <(sed -n '/args:/,/env:/ { s/$(NODE_IP)/127.0.0.1/; s/^ *- //p }' daemonset.yml)
	capabilities=$(sed -n 's/.*add: \[\(.*\)\]/cap_\L\1/p' daemonset.yml | sed 's/, /,cap_/g')
	path=$(sed -n 's/^ENTRYPOINT \["\(.*\)"\]/\1/p' Containerfile)
	exec capsh --chroot=$root --inh="$capabilities" --drop=all --shell="$path" -- "${arguments[@]}"
}

start_pod() {
	unshare --mount --cgroup --ipc ./pod >>/run/ntap.log 2>&1 &
	echo $! >pod.pid
}

# reads_in CGROUP COUNT
reads_in() {
	(echo $BASHPID >"$cgroups/$1/cgroup.procs" && reads "$2")
}

# It stands for a patched SPDK.
start_stamper() {
	mkfifo /run/orders
	on_node setpriv --reuid=nobody /home/spdk/stamper 20 --linger <>/run/orders >/run/stamped 2>&1 &
}

# save_some_io COMMAND...: which sends the signal.
save_some_io() {
	reads_in "docker/$docker_id" 7
	reads_in "kubepods/pod$pod_uid/${docker_id%1}2" 5
	echo >/run/orders
	"$@"
	await ': saved '
	scrape >metrics
	cp /var/lib/ntap/ntap-*.ntr incident.ntr
	chmod 644 incident.ntr
}

signal_pod() {
	kill -USR1 "$(<pod.pid)"
}

# On this machine.

prepare() {
	needs long
	static_runner x86_64
	cp "$NTAP_SRCDIR"/monitoring/{ntap.service,Containerfile,daemonset.yml} .
	cp --remove-destination "$NTAP_BUILDDIR/testsuite/bin/stamper" .
	in_guest fabric unload
	in_guest make_node
}

# expect_service COMMAND...: which sends the signal.
expect_service() {
	in_guest await 'waiting: '
	in_guest scrape | grep -x 'ntap_incidents_total{} 0'
	in_guest start_stamper
	connect
	in_guest await 'recording nvme_tcp_host, nvme_tcp_target, spdk_tcp_host'
	in_guest save_some_io "$@"
	in_guest cat /run/ntap.log | tee stderr
	expect_stderr_has 'picking up'
	expect_stderr_lacks warning
	grep -x 'ntap_incidents_total{} 1' metrics
	run ntap dump --format json incident.ntr
	expect_jsonl 'def count(f): map(select(f)) | length;
		[count(.container == "web_1"), count(.pod == "shop/db-0"), count(.pipeline == "spdk_tcp_target")]
		| equals([7, 5, 20])'
}

test_unit_under_systemd() {
	[[ -x /lib/systemd/systemd ]] || skip "needs systemd"
	prepare
	in_guest start_systemd
	expect_service on_node systemctl kill -s USR1 ntap
	in_guest on_node systemctl stop ntap
	run in_guest on_node systemctl show ntap -p Result -p NRestarts
	expect_stdout Result=success NRestarts=0
	retire_guest
}

test_runner_with_only_what_the_pod_has() {
	command -v capsh >/dev/null || skip "needs capsh"
	prepare
	guest_script pod run_pod
	in_guest start_pod
	expect_service signal_pod
	retire_guest
}

load_and_read_twice() {
	local round
	ntaprun --listen 9464 --attach kprobe script.nto >/dev/null 2>/run/ntap.log &
	await 'waiting: .*module brd is not loaded'
	for round in 1 2; do
		modprobe brd rd_nr=1
		await 'profiling ram' $round
		disk=/dev/ram0 reads $((round * 10))
		rmmod brd
	done
	scrape >metrics
	kill $!
	wait $!
	cat /run/ntap.log >&2
}

test_module_that_comes_late_and_comes_back_is_picked_up() {
	compile -e 'declare module("brd") { function brd_submit_bio() }
		pipeline ram (thread) {
			start module("brd").function("brd_submit_bio") { thread = tid() }
			stage copy until module("brd").function("brd_submit_bio").return { thread = tid() }
		}
		profile ram'
	run in_guest load_and_read_twice
	expect_status 0
	expect_stderr_has 'picking up module brd'
	grep -x 'ntap_flight_duration_seconds_count{pipeline="ram",profile="1"} 30' metrics
	grep -x 'ntap_restarts_total{} 1' metrics
}
