# Words for claims about NVMe reports. `.jobs` holds what fio measured of the same I/Os.
include "report";

def ms: . * 1000000;
def host: the("the host's profile"; .profiles[] | select(.pipeline | endswith("_host")));
def target: the("the target's profile"; .profiles[] | select(.pipeline | endswith("_target")));
def over($transport): .profiles |= map(select(.pipeline | contains("_\($transport)_")));
def both_ends(claims): about("host"; host | claims), about("target"; target | claims);

# From fio's JSON. A job is named OP:BYTES.
def fio_jobs:
	.jobs[] | . as $job | ("read", "write") as $op | .[$op] | select(.total_ios > 0)
	| {by: {op: $op, size: ($job.jobname | split(":")[1] | tonumber? // null)},
	   count: .total_ios, mean_ns: .lat_ns.mean};

# Gives `claims` each job, with its groups as .host and .target.
def each_job(claims):
	. as $report | (.jobs | claim("fio did nothing"; length > 0)),
	(.jobs[] | .by as $by
		| . + {host: ($report | host | group($by)), target: ($report | target | group($by))}
		| about($by; claims));

# The groups, as their values of `by` with the count added, in a fixed order.
def tally: [.groups[] | .by + {count: .total.count}] | sort;
def tallies($expected): tally | equals($expected | sort);

def none_lost: {incomplete, dropped, in_flight} | equals({incomplete: 0, dropped: 0, in_flight: 0});

def counts_match_fio:
	[.jobs[] | .by + {count}] as $jobs
	| ($jobs | claim("fio did nothing"; length > 0)), both_ends(none_lost, tallies($jobs));

def is_r2t_write: .by.op == "write" and .by.size > 16384;
def is_rdma_read_write: .by.op == "write" and .by.size > 4096;

def skips($stage):
	$stage == "retry" or ($stage == "write_data" and (is_r2t_write | not))
	or ($stage == "rdma_read" and (is_rdma_read_write | not));

# Of a group with no retries: every I/O passed each stage on its way, and took time over it.
def passed_its_stages:
	. as $group | .stages[] | about(.name;
		if .name as $name | $group | skips($name) then
			.count | equals(0)
		else
			(.count | equals($group.total.count)), claim("it took no time"; .sum_ns > 0)
		end);

# No I/O can be quicker than the device, however the emulator stalls.
def waited_for_device($delay_ms):
	about("fabric"; .host | stage("fabric").min_ns | within($delay_ms | ms; infinite)),
	about("target_subsystem";
		.target | stage("target_subsystem").min_ns | within($delay_ms | ms; infinite));

# Of a target's group, whose back end takes requests.
def waited_for_drive($delay_ms):
	stage("target_subsystem") | . as $whole | about("parts of target_subsystem";
		([.parts[] | [.name, .count]] | equals([["block_layer", $whole.count], ["drive", $whole.count]])),
		(sum(.parts[].sum_ns) | equals($whole.sum_ns)),
		(.parts[1].min_ns | within($delay_ms | ms; infinite)));

def has_no_parts: stage("target_subsystem") | [.parts[].count] | equals([0, 0]);

def mean_matches_fio: about("share of fio's mean"; .host.total.mean_ns / .mean_ns | within(0.8; 1));

# A median, which the few I/Os that meet a stall do not move.
def typical_ms($name): (stage($name).p50_ns // 0) / (1 | ms);

# Of a group: its stages take the ms of $added more than in the profile $before, and others no more.
def grew($before; $added; $tolerance):
	.by as $by | .stages[].name as $stage | ($added[$stage] // 0) as $expected
	| typical_ms($stage) - ($before | group($by) | typical_ms($stage))
	| about("\($stage), ms more"; within($expected - $tolerance; $expected + $tolerance));

def succeeded: .status == 0;
def status_code: .status % 2048;
