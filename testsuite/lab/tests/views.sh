# shellcheck shell=bash
# top and --listen, of real I/O.

read_and_scrape() {
	reads 30
	curl --silent --noproxy '*' http://127.0.0.1:9464/metrics >metrics
}

test_top_and_metrics_show_the_slow_drive() {
	connect -d 20
	guest_script workload read_and_scrape
	run in_guest ntaprun top --listen 9464 -c ./workload
	expect_status 0
	grep -E '^ +target_subsystem .* [2-9][0-9]\.[0-9] ms ' stdout
	run awk '/^ntap_stage_duration_seconds_(count|sum).*"nvme_tcp_target".*"target_subsystem"/ { figure[$1 ~ /_sum/] = $NF }
		END { print figure[0], (figure[1] >= 30 * 0.020) }' metrics
	expect_stdout '30 1'
}
