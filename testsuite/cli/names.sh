# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's.
# Derived fields, and the names of containers, pods and virtual machines.

id=3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a3f4e5d6c7b8a0001
docker_id=${id%1}2 nameless_id=${id%1}3
uid=0c1d2e3f-4a5b-6c7d-8e9f-a0b1c2d3e4f5
slices=kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod${uid//-/_}.slice

# on_a_node COMMAND...: in a mount namespace that has the files of a kubelet and of Docker.
on_a_node() {
	mkdir -p log/{containers,pods/shop_db-0_$uid} "lib/docker/containers/$docker_id"
	touch "log/containers/db-0_shop_my-sql-$id.log"
	echo '{"Config":{"Labels":{"a":"\"Name\":\"/no"}},"Name":"/web_1","Driver":"x"}' \
		>"lib/docker/containers/$docker_id/config.v2.json"
	unshare -m sh -c 'mount --bind log /var/log && mount --bind lib /var/lib && exec "$@"' - "$@"
}

test_each_runtimes_layout_gives_the_names() {
	needs root
	local path names script='' expected=()
	while read -r path names; do
		script+=$(printf 'show("%s") ' "${path//\\/\\\\}")
		expected+=("$names")
	done <<-LAYOUTS
		/$slices/cri-containerd-$id.scope my-sql|shop/db-0|
		/$slices/crio-$id.scope/container my-sql|shop/db-0|
		/kubepods/burstable/pod$uid/$id my-sql|shop/db-0|
		/system.slice/containerd.service/kubepods-burstable-pod${uid//-/_}.slice:cri-containerd:$id my-sql|shop/db-0|
		/kubepods/pod${id:0:32}/$nameless_id ${id:0:12}|${id:0:32}|
		/system.slice/docker-$docker_id.scope web_1||
		/docker/$docker_id/init.scope web_1||
		/docker/$nameless_id/docker/$docker_id web_1||
		/machine.slice/libpod-$nameless_id.scope/container ${id:0:12}||
		/machine.slice/machine-qemu\x2d12\x2dweb\x2d7\x2dold.scope/libvirt/emulator ||web-7-old
		/machine/qemu-3-db.example.libvirt-qemu/vcpu0 ||db.example
		/user.slice/user-1000.slice/session-4.scope ||
	LAYOUTS
	run on_a_node ntap -e 'function show(path) {
			printdln("|", cgroup_path_container(path), cgroup_path_pod(path), cgroup_path_vm(path))
		}
		probe oneshot { '"$script"' }'
	expect_stdout "${expected[@]}"
}

oven_with() {
	printf '%s\n' 'pipeline oven (id) {' "$1" \
		'start process("./oven").function("order") { id = $id; number = '"$2"' }' \
		'stage bake until process("./oven").function("baked") { id = $id } }' "$3" >oven.ntp
}

test_groups_that_derive_the_same_are_one() {
	needs root uprobes
	oven_with 'field number  field half = half_of(number)' '$id' 'profile oven by half
		function half_of(number) { if (number == 9) error("no " . number); return number < 3 ? "few" : "many" }'
	run ntap --format json -c './oven --orders 10' oven.ntp
	expect_json 'invariants, (.profiles[0].groups | map([.by.half, .total.count])
		| equals([["", 1], ["few", 3], ["many", 6]]))'
	expect_stderr_has "field 'half' is left empty: no 9"
	expect_status 0
}

# The cgroups are gone before the run ends, as a container's are.
test_real_cgroups_are_named_live_and_in_a_recording() {
	needs root uprobes btf
	local root
	root=$(findmnt -nf -t cgroup2 -o TARGET)/ntap-test-$$ || skip "needs cgroup v2"
	mkdir "$root" 2>/dev/null || skip "needs to make a cgroup"
	rmdir "$root"
	cat >work <<-WORK
		for group in $slices/cri-containerd-$id.scope docker-$docker_id.scope; do
			mkdir -p $root/\$group
			sh -c "echo 0 >$root/\$group/cgroup.procs; exec ./oven --orders 5"
		done
		sleep 2
		find $root -depth -type d -delete
	WORK
	oven_with 'field number  field container = cgroup_container(number)  field pod = cgroup_pod(number)' \
		'cgroup_id()' 'profile oven by pod, container'
	run on_a_node ntap --format json -c 'sh work' oven.ntp
	expect_json '.profiles[0].groups | map([.by.pod, .by.container, .total.count])
		| equals([["", "web_1", 5], ["shop/db-0", "my-sql", 5]])'

	sed -i 's/ by pod, container//' oven.ntp
	on_a_node ntap record -o run.ntr -c 'sh work' oven.ntp
	run ntap report --format json --by container --where 'pod == "shop/db-0"' run.ntr
	expect_json '.profiles[0].groups | map([.by.container, .total.count]) | equals([["my-sql", 5]])'

	echo 'kill -USR1 $PPID; sleep 0.5' >>work
	on_a_node ntap record --keep-last 1min -o saved -c 'exec sh work' oven.ntp
	run ntap dump --format json --where 'container == "web_1"' saved/*.ntr
	expect_jsonl 'length == 5'
}
