# shellcheck shell=bash
# top, --listen and the report on one screen, of real I/O.

# shellcheck source=testsuite/lab/causes.sh
source "${BASH_SOURCE[0]%/*}/../causes.sh"
# shellcheck source=testsuite/lab/injections_block.sh
source "${BASH_SOURCE[0]%/*}/../injections_block.sh"
# shellcheck source=testsuite/lab/incidents.sh
source "${BASH_SOURCE[0]%/*}/../incidents.sh"

read_and_scrape() {
	reads 30
	curl --silent --noproxy '*' http://127.0.0.1:9464/metrics >metrics
}

test_top_and_metrics_show_the_slow_drive() {
	needs long
	connect -d 20
	guest_script workload read_and_scrape
	run in_guest ntaprun top --listen 9464 -c ./workload
	expect_status 0
	grep -E '^ +target_subsystem .* [2-9][0-9]\.[0-9] ms ' stdout
	run awk '/^ntap_stage_duration_seconds_(count|sum).*"nvme_tcp_target".*"target_subsystem"/ { figure[$1 ~ /_sum/] = $NF }
		END { print figure[0], (figure[1] >= 30 * 0.020) }' metrics
	expect_stdout '30 1'
}

all_at_once() {
	under_stall 500 under_throttle 50 load rw 4096 8 2000 --bsrange=4k-128k
	hang_in_the_drive
	sleep 2
}

expect_incident_on_one_screen() {
	expect_status 0
	(($(wc -l <stdout) <= 50)) || fail "it does not fit one screen"
	[[ $(head -n 1 stdout) == '1. '* ]] || fail "it does not open with a finding"
	expect_stdout_has 'nvme_tcp_host: 2 I/Os stuck'
	expect_stdout_has "to a cgroup's I/O limit"
	expect_stdout_has 'Most time is in '
	grep -q '^--full adds .* groups' stdout || fail "it does not count the rest"
}

# Its reports and its recording are left in the build folder, under incident/.
test_incident_at_both_ends_fits_one_screen() {
	needs long
	connect -b pausable
	guest_script workload all_at_once
	guest_script recorded ntaprun record -o run.ntr -c ./workload nvme_stages
	run in_guest ntaprun -o live -c ./recorded nvme_stages
	install -D -t "$NTAP_BUILDDIR/incident" live run.ntr -m 644
	cp live stdout
	expect_incident_on_one_screen
	expect_stdout_has 'nvme_tcp_target: 2 I/Os stuck'
	run ntap report --join run.ntr
	expect_incident_on_one_screen
}
