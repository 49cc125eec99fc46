# shellcheck shell=bash
# The incidents of incident.sh over RDMA and without native multipath, and rarer ones.

# shellcheck source=testsuite/lab/incidents.sh
source "${BASH_SOURCE[0]%/*}/../incidents.sh"

without_multipath() {
	[[ $NTAP_SERIES != newest* ]] || in_guest modinfo -p nvme_core | grep -q '^multipath:' ||
		skip "this kernel cannot turn native multipath off"
	in_guest fabric unload
	in_guest modprobe nvme_core multipath=N
	"$@"
}

test_rdma_failure() { needs long; runs_on 6.12; failure rdma; }
test_rdma_outage() { runs_on 6.12; outage rdma; }
test_rdma_throttle() { needs long; runs_on 6.12; throttle rdma; }
test_rdma_reset() { needs long; runs_on 6.12; reset rdma; }
test_rdma_hang_before_the_run() { needs long; runs_on 6.12; hang_before_the_run rdma; }
test_rdma_host_gives_up() { needs long; pathless rdma fast_io_fail_tmo=3; }

test_outage_before_the_run() { needs long; outage_before_the_run tcp; }
test_host_gives_up() { needs long; runs_on 6.12; pathless tcp fast_io_fail_tmo=3; }
test_controller_is_lost() { needs long; pathless tcp ctrl_loss_tmo=4; }

test_outage_without_multipath() { needs long; runs_on 6.12; without_multipath outage tcp; }
test_outage_before_the_run_without_multipath() { needs long; without_multipath outage_before_the_run tcp; }
test_host_gives_up_without_multipath() { needs long; without_multipath pathless tcp fast_io_fail_tmo=3; }

test_buffered_writes_with_the_io_controller() { needs long; runs_on 6.12; buffered tcp +io; }
test_buffered_writes_without_the_io_controller() { needs long; buffered tcp -io; }

test_bundle_of_format_3_still_surveys() {
	runs_on 6.12
	xz -dc "$NTAP_SRCDIR/testsuite/samples/format3-nvme_tcp_stages.nto.xz" >script.nto
	hang_before_the_run tcp
}

# The answers cannot leave, so they fill the socket and wait behind it until their queue closes.
close_with_answers_waiting() {
	local index
	dmsetup suspend --noudevsync pausable
	for index in {1..8}; do
		reads 1 1048576 skip="$index" >/dev/null 2>&1 &
	done
	wait_until has_in_flight 8
	sleep 1
	tc qdisc add dev lo root netem loss 100%
	dmsetup resume --noudevsync pausable
	sleep 2
	rm /sys/kernel/config/nvmet/ports/1/subsystems/*
	sleep 2
}

test_commands_of_a_closed_queue_are_not_left_stuck() {
	needs long
	runs_on 6.12
	connect -b pausable -o nr_io_queues=1
	compile -e 'profile nvme_tcp_target'
	profile -- close_with_answers_waiting
	expect 'target | (.in_flight | equals(0)), (.missed_mark | within(1; infinite))'
}

find_pci_controller() {
	local found=(/sys/bus/pci/drivers/nvme/*/nvme/nvme*/nvme*n1)
	[[ -d ${found[0]} ]] && basename "${found[0]}"
}

test_passthru_target_names_its_disk() {
	needs long
	local drive
	in_guest modprobe nvme
	drive=$(in_guest wait_until find_pci_controller)
	in_guest fabric offer
	in_guest test -d /sys/kernel/config/nvmet/subsystems/nqn.2014-08.org.example:lab/passthru ||
		skip "this kernel's target cannot pass commands through"
	in_guest fabric down
	connect -b "passthru:/dev/${drive%%[cn]1}"
	compile -e 'profile nvme_tcp_target by op, size, device'
	profile -- reads 3
	expect "target | tallies([{op: \"read\", size: 4096, device: \"$drive\", count: 3}])"
}
