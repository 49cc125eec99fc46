# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's or jq's.
# Several hosts and one target, as real processes. In the canteen, guest 1 crowds guest 0's room,
# and guest 2 is as busy at the same times in another.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

write_scripts() {
	local mark='{ guest = $guest; ticket = $ticket; who = $guest; order = $ticket'
	cat >guest.ntp <<-SCRIPT
		pipeline guest (guest, ticket) {
			field who, order
			identity who, order
			start process("./canteen").function("ordered") $mark; if (guest != \$1) next }
			remote stage waiting until process("./canteen").function("served") $mark }
		}
		profile guest
	SCRIPT
	cat >kitchen.ntp <<-SCRIPT
		pipeline kitchen (guest, ticket) {
			field who, order, room, table
			identity who, order
			shared room in cooking by table
			start process("./canteen").function("heard") $mark
				room = \$room; table = sprintf("<i>%d\\033", \$guest) }
			stage cooking until process("./canteen").function("cooked") $mark }
		}
		profile kitchen
	SCRIPT
}

# record_canteen STOVES: guests 0 and 1 have recorders of their own.
record_canteen() {
	needs root uprobes
	cc -D_GNU_SOURCE -g -O0 -o canteen "$NTAP_SRCDIR/testsuite/programs/canteen.c"
	write_scripts
	echo "exec ntap record -o kitchen.ntr -c './canteen $1' kitchen.ntp" >kitchen.sh
	echo "exec ntap record -o noisy.ntr -c 'sh kitchen.sh' guest.ntp 1" >noisy.sh
	ntap record -o quiet.ntr -c 'sh noisy.sh' guest.ntp 0
}

report() {
	run ntap report "$@"
	expect_status 0
}

# The sentences, without the breaks of their lines.
expect_words() {
	tr -s ' \n' ' ' <stdout | grep -qF -- "$1" || fail "the report does not say: $1"
}

test_noisy_neighbour_is_named_in_every_form() {
	local machine
	record_canteen 1
	report --format json quiet.ntr noisy.ntr kitchen.ntr
	machine=$(jq -r '.recordings[0].machine' stdout)
	expect_json '.profiles[0] | .completed as $all | .join.matched | equals($all)'
	expect_json '.neighbours | map(.fields) | equals([{room: 0}])'
	expect_json '.neighbours[0].hosts | map([.recording, .harm == "slowed"])
		| equals([["quiet.ntr", true], ["noisy.ntr", false]])'
	expect_json '.neighbours[0].hosts[0] | (.slowed.typical_ns | within(20e6; 60e6)),
		(.slowed.quiet_ns | within(2e6; 5e6)), (.behind[0].behind_ns | within(350e6; 600e6))'

	report quiet.ntr noisy.ntr kitchen.ntr
	expect_words "$machine (quiet.ntr) was slowed down by $machine (noisy.ntr) on room=0 of $machine:"
	(($(wc -l <stdout) <= 50)) || fail "it is longer than a screen"
	report --full quiet.ntr noisy.ntr kitchen.ntr
	expect_words 'host behind found ahead time behind lost'
	report --format html quiet.ntr noisy.ntr kitchen.ntr
	expect_stdout_has "(quiet.ntr) was slowed down by $machine (noisy.ntr)"

	# The kitchen's own names for its guests stay text.
	report quiet.ntr kitchen.ntr
	expect_words "$machine was slowed down by \"<i>1"
	expect_stdout_lacks $'\033'
	report --format html quiet.ntr kitchen.ntr
	expect_stdout_has '&#60;i&#62;1'
	expect_stdout_lacks '<i>1'

	report --format json --by table kitchen.ntr
	expect_json '.neighbours[0].hosts[0] | [.fields.table[:4], .harm] | equals(["<i>0", "slowed"])'
	report --format json --where 'total > 1ms' quiet.ntr noisy.ntr kitchen.ntr
	expect_json 'has("neighbours") | not'
}

test_neighbour_on_a_device_with_room_for_all_is_not_blamed() {
	record_canteen 64
	report --format json quiet.ntr noisy.ntr kitchen.ntr
	expect_json '.neighbours[0].hosts | all(.harm != "slowed"),
		(.[] | select(.recording == "quiet.ntr") | .behind[0].ahead | within(0.01; 16))'
	report quiet.ntr noisy.ntr kitchen.ntr
	expect_stdout_lacks 'slowed down by'
}

test_ipv6_addresses_have_their_short_form() {
	run ntap -e 'probe begin {
		println(ipv6_ntop(0, 0), " ", ipv6_ntop(0, 1), " ", ipv6_ntop(0xfd00 << 48, 0))
		println(ipv6_ntop(0x0001000000020003, 0x0004000500060007))
		println(ipv6_ntop(0x0001000000000002, 0x30004), " ", ipv6_ntop(0x0001000000000002, 4))
		println(ipv6_ntop(0, 0xffffc0000201), " ", ipv6_ntop(-1, -1))
		exit()
	}'
	expect_stdout ':: ::1 fd00::' '1:0:2:3:4:5:6:7' '1::2:0:0:3:4 1:0:0:2::4' \
		'192.0.2.1 ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff'
}

test_default_scripts_read_no_field_of_a_peer() {
	local reads='hostnqn|sockaddr_peer|traddr'
	ntap -p2 nvme_stages.ntp >plain
	ntap -p2 --keep-fields nvme_stages.ntp >recording
	grep -qE "$reads" recording || fail "this test looks for the wrong words"
	! grep -E "$reads" plain || fail "they are read, though nothing uses them"
}

# Only the members that the tapset reads, under SPDK's names. lab/spdk has the real thing.
test_spdk_peer_is_read_if_the_program_has_it() {
	needs root uprobes
	cat >target.c <<-'SOURCE'
		#include <arpa/inet.h>
		struct spdk_nvmf_ctrlr { char HOSTNQN[224]; } controller = { "nqn.north" };
		struct spdk_nvmf_qpair { struct spdk_nvmf_ctrlr *ctrlr; };
		struct spdk_nvmf_tcp_qpair { struct spdk_nvmf_qpair qpair; char ADDRESS[256]; };
		struct rdma_cm_id { struct { struct { union { struct sockaddr dst_addr; struct sockaddr_in6 six; }; } addr; } route; } id;
		struct spdk_nvmf_rdma_qpair { struct spdk_nvmf_qpair qpair; struct rdma_cm_id *CM_ID; };
		void by_tcp(struct spdk_nvmf_qpair *qpair) {}
		void by_rdma(struct spdk_nvmf_qpair *qpair) {}
		int main(void) {
			controller.HOSTNQN[200] = 0;
			id.route.addr.six.sin6_family = AF_INET6;
			inet_pton(AF_INET6, "fd00:0::2", &id.route.addr.six.sin6_addr);
			by_tcp(&(struct spdk_nvmf_tcp_qpair){ { &controller }, "192.0.2.7" }.qpair);
			by_rdma(&(struct spdk_nvmf_rdma_qpair){ { &controller }, &id }.qpair);
		}
	SOURCE
	local transport
	for transport in tcp rdma; do
		echo "probe process(\"./target\").function(\"by_$transport\") {
			host_nqn = host_address = \"\"; _queue = \$qpair; _controller = _queue->ctrlr
			@spdk_target_describe_host
			@spdk_${transport}_describe_host_address
			println(host_nqn, \",\", host_address)
		}"
	done >peer.ntp
	cc -g -o target target.c -DHOSTNQN=hostnqn -DADDRESS=initiator_addr -DCM_ID=cm_id
	run ntap -c ./target peer.ntp
	expect_stdout nqn.north,192.0.2.7 nqn.north,fd00::2
	cc -g -o target target.c
	run ntap -c ./target peer.ntp
	expect_stdout , ,
}

# The second order is still cooking when the recordings end.
test_flight_stuck_at_the_target_counts_once_for_all_its_hosts() {
	local name recorders=()
	needs root uprobes
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
	cp "$NTAP_SRCDIR"/testsuite/samples/{guest,kitchen}.ntp .
	echo 'extend kitchen { cause gas "no gas" }
		probe process("./diner").function("heard") { if ($ticket) @episode("gas", hit_ns(), 0, "") }' >>kitchen.ntp
	for name in first second; do
		ntap record -o $name.ntr guest.ntp 2>$name.log &
		recorders+=($!)
		eventually grep -qs recording $name.log
	done
	ntap record -o kitchen.ntr -T 3.5 -c './diner 2 2000000' kitchen.ntp
	kill "${recorders[@]}"
	wait "${recorders[@]}"
	report --format json first.ntr second.ntr kitchen.ntr
	expect_json '.findings | map([.cause, .waiting]) | equals([["gas", 1]])'
}
