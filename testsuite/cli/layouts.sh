# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is ntap's or jq's.
# Programs that have symbols and no DWARF, by the layouts that a script declares.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# build NAME GROWTH [OPTION...]: only this test's programs have $symbol.
build() {
	cc -O2 "-DGROWTH=$2" "-Dparcel_send=$symbol" "${@:3}" -o "$1" "$NTAP_SRCDIR/testsuite/programs/parcels.c"
}

write_script() {
	needs root uprobes btf
	[[ $(uname -m) == x86_64 ]] || skip "declared layouts are for x86-64"
	symbol=send_$BASHPID
	cat >parcels.ntp <<-SCRIPT
		declare running("$symbol") {
			releases "1.0", "2.0", "2.1"
			struct parcel { long weight = 200 216 216 in parcel_weight, u32 priority:3 = 1665 1793 1793 }
			enum { GROWTH = 0 16 16 }
			global struct parcel lost
			function $symbol(struct parcel *parcel)
			function parcel_arrive(int stamp, struct parcel *parcel)
		}
		pipeline parcels (pid, parcel) {
			field weight: bytes, priority, growth
			survey in running("$symbol").function("$symbol")? {
				pid = pid(); parcel = &@var("lost"); weight = @var("lost")->weight
				@found("post", 1)
			}
			start running("$symbol").function("$symbol") {
				pid = pid(); parcel = \$parcel; weight = \$parcel->weight; priority = \$parcel->priority
			}
			stage post until running("$symbol").function("parcel_arrive") {
				pid = pid(); parcel = \$parcel; growth = @choose_defined(@const("GROWTH"), \$stamp)
			}
		}
		profile parcels by growth, priority
	SCRIPT
	ntap -p4 -m parcels parcels.ntp >/dev/null
}

test_one_bundle_serves_several_releases_at_once() {
	write_script
	build old 0
	build new 16
	run ntaprun --format json parcels.nto -c './old 10; ./new 20'
	expect_status 0
	expect_stderr_has "$PWD/old (with the layouts of 1.0) and $PWD/new (with the layouts of 2.0 or 2.1)"
	expect_json 'invariants, (.profiles[0].groups | map([.by.growth, .by.priority, .total.count, .bytes]) | sort
		| equals([[0, 5, 10, 55], [16, 5, 20, 210]]))'
}

test_build_with_dwarf_is_probed_by_that_and_once() {
	write_script
	build bare 16
	build full 48 -g
	run ntap --format json parcels.ntp -c './bare 10; ./full 20'
	expect_status 0
	expect_stderr_lacks warning
	expect_json '.profiles[0] | (.started | equals(30)),
		(.groups | map([.by.growth, .bytes]) | sort | equals([[16, 55], [48, 210]]))'
}

test_build_that_fits_no_release_is_refused() {
	write_script
	build forked 8
	run ntaprun parcels.nto -c './forked 10'
	expect_status 1
	expect_stderr_has "$PWD/forked has no debug information, and its structs are not those of 1.0, 2.0 or 2.1"
	expect_stderr_has 'parcel_weight does not find parcel.weight at 216'

	build old 0
	run ntaprun --format json parcels.nto -c './forked 10; ./old 5'
	expect_stderr_has "warning: a program is left out: $PWD/forked has no debug information"
	expect_json '.profiles[0].started | equals(5)'

	build stripped 0 -s -rdynamic
	run ntaprun parcels.nto -c './stripped 10'
	expect_status 1
	expect_stderr_has "$PWD/stripped is stripped"

	objcopy --add-symbol helper.lto_priv.0=.text:0,local,function old
	run ntaprun parcels.nto -c './old 10'
	expect_status 1
	expect_stderr_has "$PWD/old was built with LTO"
}

test_survey_finds_globals_by_their_symbols() {
	write_script
	build new 16
	coproc PARCELS { exec ./new 1 --linger; }
	read -r <&"${PARCELS[0]}"
	run ntaprun --format json -T 0.2 parcels.nto
	expect_status 0
	expect_json ".profiles[0].stuck | map(.fields | [.pid, .weight]) | equals([[$PARCELS_PID, 99]])"
}

test_run_that_is_left_on_sets_breakpoints_only_if_asked() {
	write_script
	build new 16
	coproc PARCELS { exec ./new 1 --linger; }
	read -r <&"${PARCELS[0]}"
	ntaprun --listen 127.0.0.1:0 parcels.nto 2>wary.log &
	eventually grep -qs 'which a run that is left on sets only with -x or --attach uprobe' wary.log || fail "$(<wary.log)"
	kill $! 2>/dev/null || true

	build late 0
	ntaprun --listen 127.0.0.1:0 --attach uprobe parcels.nto >/dev/null 2>asked.log &
	local asked=$!
	eventually grep -qs 'ntaprun: profiling' asked.log
	mkfifo idle
	./late 1 --linger <>idle >/dev/null &
	eventually grep -qs "picking up $PWD/late" asked.log || fail "$(<asked.log)"
	kill $! $asked
}
