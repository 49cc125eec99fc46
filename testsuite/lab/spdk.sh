# shellcheck shell=bash
# Inside a guest: runs the real SPDK of the tree $spdk, with no huge pages, at the addresses that
# `fabric` uses. The target polls on CPU 0 and the host on CPU 1.

: "${spdk=}"
spdk_nqn=nqn.2014-08.org.example:lab
spdk_wrapper=()
spdk_rpc=(--no-rpc-server)
spdk_large_buffers=256

spdk_address() {
	[[ $1 == tcp ]] && echo 127.0.0.1 || echo 192.0.2.1
}

# spdk_call METHOD PARAMETERS
spdk_call() {
	echo "{\"method\": \"$1\", \"params\": {$2}}"
}

# spdk_null_bdev NAME
spdk_null_bdev() {
	spdk_call bdev_null_create '"name": "'"$1"'", "num_blocks": 2097152, "block_size": 512'
}

# spdk_delay_bdev BASE DELAY_US: it is called Delay0.
spdk_delay_bdev() {
	spdk_call bdev_delay_create '"base_bdev_name": "'"$1"'", "name": "Delay0",
		"avg_read_latency": '"$2"', "p99_read_latency": '"$2"',
		"avg_write_latency": '"$2"', "p99_write_latency": '"$2"
}

# spdk_offer TRANSPORT BDEV [NQN [PORT]]
spdk_offer() {
	local nqn='"nqn": "'${3-$spdk_nqn}'"'
	echo "$(spdk_call nvmf_create_subsystem "$nqn"', "allow_any_host": true'),
		$(spdk_call nvmf_subsystem_add_ns "$nqn"', "namespace": {"bdev_name": "'"$2"'"}'),
		$(spdk_call nvmf_subsystem_add_listener "$nqn, \"listen_address\": {$(spdk_place "$1" "${4-4420}")}")"
}

# spdk_place TRANSPORT PORT
spdk_place() {
	echo '"trtype": "'"$1"'", "adrfam": "IPv4", "traddr": "'"$(spdk_address "$1")"'", "trsvcid": "'"$2"'"'
}

# spdk_config TRANSPORT DELAY_US: one namespace on a null bdev, behind a delay bdev unless that is 0.
# The calls in $spdk_bdevs and $spdk_offers take their place.
spdk_config() {
	local bdev=Null0 bdevs
	bdevs=$(spdk_null_bdev Null0)
	(($2 == 0)) || bdev=Delay0 bdevs+=,$(spdk_delay_bdev Null0 "$2")
	cat <<-CONFIG
		{"subsystems": [
		{"subsystem": "iobuf", "config": [
			$(spdk_call iobuf_set_options '"small_pool_count": 1024, "large_pool_count": '$spdk_large_buffers)]},
		{"subsystem": "accel", "config": [
			$(spdk_call accel_set_options '"task_count": 256, "sequence_count": 256, "buf_count": 256')]},
		{"subsystem": "bdev", "config": [
			$(spdk_call bdev_set_options '"bdev_io_pool_size": 1024, "bdev_auto_examine": false'),
			${spdk_bdevs:-$bdevs}]},
		{"subsystem": "nvmf", "config": [
			$(spdk_call nvmf_create_transport '"trtype": "'"$1"'", "max_io_qpairs_per_ctrlr": 4,
				"iobuf_small_cache_size": 64, "iobuf_large_cache_size": 32, "no_srq": true'),
			${spdk_offers:-$(spdk_offer "$1" $bdev)}]}]}
	CONFIG
}

spdk_is_listening() {
	grep -qs 'Listening on' target.log && return
	kill -0 "$(<target.pid)" || { cat target.log >&2 && exit 1; }
	return 1
}

# spdk_serve TRANSPORT DELAY_US [OPTION...]: leaves the target's id in target.pid.
spdk_serve() {
	[[ $1 == tcp ]] || fabric roce
	spdk_config "$1" "$2" >target.json
	rm -f target.log
	LD_LIBRARY_PATH=$spdk/build/lib "${spdk_wrapper[@]}" "$spdk/build/bin/nvmf_tgt" --no-huge -s 256 --no-pci -m 1 \
		"${spdk_rpc[@]}" --disable-cpumask-locks --msg-mempool-size 4095 --json target.json "${@:3}" \
		</dev/null >target.log 2>&1 &
	echo $! >target.pid
	wait_until spdk_is_listening
}

spdk_has_ended() {
	[[ ! -s /proc/$(<target.pid)/cmdline && ! -e /proc/$(<target.pid)/exe ]]
}

# spdk_stop [SIGNAL]
spdk_stop() {
	kill "-${1-TERM}" "$(<target.pid)"
	wait_until spdk_has_ended
}

# spdk_perf TRANSPORT DEPTH COUNT OP:BYTES [OPTION...]: prints the command, for -c.
spdk_perf() {
	local where
	where="trtype:$1 adrfam:IPv4 traddr:$(spdk_address "$1") trsvcid:4420 subnqn:$spdk_nqn"
	where+=" hostnqn:$spdk_nqn-host"
	echo "env LD_LIBRARY_PATH=$spdk/build/lib ${spdk_wrapper[*]} $spdk/build/bin/spdk_nvme_perf --no-huge -s 128 -c 2" \
		"-r '$where' -q $2 --number-ios $3 -w rand${4%:*} -o ${4#*:} -t 600 --keepalive 0 ${*:5}"
}
