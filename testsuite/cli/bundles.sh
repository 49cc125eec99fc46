# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# Bundles, the compile cache, and an installed copy.

greeter='global mark = "!" probe begin { println("hello ", @1, mark) exit() }'

test_bundle_takes_new_settings_and_arguments() {
	run ntap -p4 -m greeter -G mark=. -e "$greeter" world
	expect_stdout greeter.nto
	run ntaprun greeter.nto
	expect_stdout 'hello world.'
	run ntaprun -G mark=? greeter.nto you
	expect_stdout 'hello you?'
}

test_bound_argument_cannot_change() {
	ntap -p4 -m ticks -e 'probe timer.ms($1) { println("tick") exit() }' 5
	run ntaprun ticks.nto 5
	expect_stdout tick
	run ntaprun ticks.nto 6
	expect_status 2
	expect_stderr_has "argument 1 was fixed as '5'"
}

test_same_script_gives_the_same_bytes() {
	cp -r "$NTAP_SRCDIR"/{tapsets,scripts} .
	ntap --no-cache -p4 -m first nvme_tcp_stages.ntp
	(cd scripts && ntap --no-cache -I ../tapsets -p4 -m ../second nvme_tcp_stages.ntp)
	cmp first.nto second.nto
}

# forge BUNDLE SED_SCRIPT: prints the bundle, edited and with a checksum that fits. gzip knows CRC-32.
forge() {
	head -c -12 "$1" | LC_ALL=C sed -E "$2" >forged.o
	cat forged.o <(printf '\nntapcrc') <(gzip <forged.o | tail -c 8 | head -c 4)
}

test_wrong_bundles_are_refused_with_the_cause() {
	ntap -p4 -m good -e "$greeter" world
	: >empty.nto
	head -c 300 good.nto >short.nto
	head -c -1 good.nto >unsealed.nto
	LC_ALL=C sed 's/hello/jello/' good.nto >changed.nto
	forge good.nto 's/"format":[0-9]/"format":7/' >newer.nto
	forge good.nto 's/"code":\[[0-9]/"code":[-/' >corrupt.nto
	forge good.nto 's/"arch":"./"arch":"Z/' >foreign.nto
	local case
	for case in 'empty:not a bundle' 'short:cut short' 'unsealed:cut short' \
		'changed:its checksum does not match' 'newer:it has format 7' \
		'corrupt:manifest is corrupt' 'foreign:it was compiled for Z'; do
		run ntaprun "${case%%:*}.nto"
		expect_status 1
		expect_stderr_has "${case#*:}"
	done
}

test_forged_names_reach_neither_the_terminal_nor_a_path() {
	ntap -p4 -m good -e 'global abcdefgh = "ABCDEFGH" probe begin { exit() }'
	forge good.nto 's/abcdefgh|ABCDEFGH/\\u001b[J/g' >loud.nto
	run ntaprun -G other=1 loud.nto
	expect_stderr_has 'it has: \x1b[J'
	run ntaprun --info loud.nto
	expect_stdout_has '-G \x1b[J="\x1b[J"'
	ntap -p4 -m good -e 'declare module("abcdefgh") { function f() } probe module("abcdefgh").function("f") { }'
	forge good.nto 's|"owner":"abcdefgh"|"owner":"../../ab"|' >astray.nto
	run ntaprun probe astray.nto
	expect_status 1
	expect_stderr_has "it names a module '../../ab', and no module can have that name"
}

test_info_says_what_a_bundle_is_and_needs() {
	cp -L oven program
	ntap -p4 -m shop -G least=7 -e 'global least, label = "a b", hits
		pipeline oven (id) {
			field size
			start process(@1).function("order") { id = $id; size = $size }
			stage cook.bake until process(@1).function("baked") { id = $id }
		}
		profile oven by size if size > least
		probe end { system(label . @2) println($3) delete hits }' ./program x 5
	local build_id
	build_id=$(readelf -n program | sed -n 's/.*Build ID: //p')
	rm program
	run unprivileged ntaprun --info shop.nto
	sed -i -E '/^  memory/s/[0-9]+\.[0-9]/N/g' stdout
	expect_stdout "<input>, compiled by ntap $(ntap version | cut -d' ' -f2) to a bundle of format 5" \
		'' Needs \
		"  architecture  $(uname -m | sed s/aarch64/arm64/)" \
		'  privileges    root, or CAP_BPF and CAP_PERFMON' \
		'  memory        up to N MiB in the kernel with 2 CPUs, and N with 256' \
		'  a shell       it runs commands, with system()' \
		"  program       $PWD/program, build-id $build_id" \
		'' Settings '  -G least=7' '  -G label="a b"' '  -G hits=0' \
		'' Arguments '  1   fixed as ./program' '  2   a string, by default x' '  3   a number, by default 5' \
		'' 'Pipeline oven' '  stages        cook, cook.bake' '  fields        id, size' '  profiled by   size' \
		'' 'Hooks of oven' \
		'  process(@1).function("order")' "    uprobe      $PWD/program:order" \
		'  process(@1).function("baked")' "    uprobe      $PWD/program:baked"
	run ntaprun --info --format json shop.nto
	expect_json '[.runs_commands, .programs[0].build_id, .settings[1], .arguments[2], .pipelines[0].profiles]
		| equals([true, "'"$build_id"'", {name: "label", default: "a b"},
			{position: 3, type: "number", default: "5"}, [{by: ["size"]}]])'
}

test_info_gives_the_memory_that_the_kernel_charges() {
	needs root uprobes btf
	ntap -p4 -m sized -e 'global seen
		pipeline oven (id) {
			field size
			start process("./oven").function("order") { id = $id; size = $size; seen[id]++ }
			stage bake until process("./oven").function("baked") { id = $id }
		}
		profile oven by size
		probe end { delete seen }'
	ntaprun sized.nto --max-flights 200000 -c 'cat /proc/$PPID/fdinfo/* >descriptors 2>/dev/null; true' >/dev/null
	local charged
	charged=$(awk '$1 == "memlock:" { size = $2 } $1 == "map_id:" && !seen[$2]++ { sum += size } END { print sum }' descriptors)
	run ntaprun --info --format json --max-flights 200000 sized.nto
	expect_json '.map_bytes_by_cpus | (.["2"] * 0.95) as $least | (.["256"] * 1.05) as $most | '"$charged"' | within($least; $most)'
}

test_info_takes_any_architecture_and_format_1() {
	local other=arm64
	[[ $(uname -m) == x86_64 ]] || other=x86_64
	ntap -p4 -a $other -m foreign -e "$greeter"
	run ntaprun --info --format json foreign.nto
	expect_json '[.arch, .needs_privileges, .arguments[0].default] | equals(["'$other'", false, null])'
	run ntaprun probe foreign.nto
	expect_status 1
	expect_stderr_has "it was compiled for $other"
	xz -dc "$NTAP_SRCDIR/testsuite/samples/format1-nvme_tcp_stages.nto.xz" >old.nto
	run ntaprun --info --format json old.nto
	expect_json '([.bundle_format, .ntap_version] | equals([1, null])),
		(.modules | sort | equals(["nvme_core", "nvme_tcp", "nvmet", "nvmet_tcp"]))'
}

test_cache_entry_is_a_bundle() {
	run ntaprun "$(ntap -p4 -e "$greeter" world)"
	expect_stdout 'hello world!'
}

test_another_build_of_the_program_is_refused() {
	needs root
	cp -L oven program
	ntap -p4 -m orders -e 'probe process("./program").function("order") { }'
	cp -L oven_O0 program
	run ntaprun -T 1 orders.nto
	expect_status 1
	expect_stderr_has 'is another build than the script was compiled for'
}

# expect_pass_4 WORD [OPTION...]
expect_pass_4() {
	run ntap -v "${@:2}" -e "$greeter" world
	expect_stdout 'hello world!'
	expect_stderr_has "Pass 4: $1"
}

test_cache_is_used_unless_refused() {
	expect_pass_4 compiled --no-cache
	expect_pass_4 compiled
	expect_pass_4 took
	expect_pass_4 compiled --no-cache
}

test_cache_notices_a_changed_tapset() {
	mkdir own
	local value
	for value in 1 2; do
		echo "function value() { return $value }" >own/value.ntp
		run ntap -I own -e 'probe begin { println(value()) exit() }'
		expect_stdout $value
	done
}

test_damaged_cache_entry_is_replaced() {
	expect_pass_4 compiled
	printf X | dd of="$(echo "$XDG_CACHE_HOME"/ntap/*.nto)" bs=1 seek=100 conv=notrunc status=none
	expect_pass_4 compiled
	expect_pass_4 took
}

test_cache_that_others_can_write_is_ignored() {
	expect_pass_4 compiled
	chmod o+w "$XDG_CACHE_HOME"/ntap/*.nto
	expect_pass_4 compiled
	chmod o+w "$XDG_CACHE_HOME/ntap"
	expect_pass_4 compiled
	XDG_CACHE_HOME=/proc/none expect_pass_4 compiled
}

test_cache_entry_of_another_user_is_ignored() {
	needs root
	expect_pass_4 compiled
	chown 4321 "$XDG_CACHE_HOME"/ntap/*.nto
	expect_pass_4 compiled
}

test_home_that_is_read_only_or_full_costs_only_the_cache() {
	needs root
	unshare --mount true || skip "needs a mount namespace"
	mkdir home
	local options
	for options in ro size=4k; do
		run env -u XDG_CACHE_HOME HOME="$PWD/home" unshare --mount bash -c '
			mount -t tmpfs -o "$1" tmpfs home
			echo filler 2>/dev/null >home/filler
			ntap -e "$2" world && ntap -e "$2" again && find home -type f ! -name filler' - $options "$greeter"
		expect_stdout 'hello world!' 'hello again!'
	done
}

test_installed_tree_can_be_moved() {
	make -s -C "$NTAP_BUILDDIR" install DESTDIR="$PWD/staged" >/dev/null
	mv staged moved
	run env PATH=/none "$(find moved -path '*/bin/ntap')" -v -p4 -m stages nvme_tcp_stages.ntp
	expect_status 0
	expect_stderr_has 'Pass 4: compiled'
}

test_cache_stays_at_its_limit() {
	mkdir -p "$XDG_CACHE_HOME/ntap"
	touch "$XDG_CACHE_HOME"/ntap/{1..199}.nto
	touch -d yesterday "$XDG_CACHE_HOME/ntap/oldest.nto"
	expect_pass_4 compiled
	local entries=("$XDG_CACHE_HOME"/ntap/*)
	[[ ${#entries[@]} == 200 && ${entries[*]} != *oldest* ]] || fail "${#entries[@]} entries are left"
}

test_bundle_of_format_1_still_runs() {
	[[ $(uname -m) == x86_64 ]] || skip "the sample is for x86_64"
	xz -dc "$NTAP_SRCDIR/testsuite/samples/format1-arrays_sort_and_limit.nto.xz" >sample.nto
	run ntaprun sample.nto
	expect_stdout 'c 3 9' 'a 1 7' '2 1 by key' '0 1 0'
}
