# shellcheck shell=bash
# The manual is true: its examples work, and its reference is that of today's tapsets.

# shellcheck source=testsuite/lib/examples.sh
source "$NTAP_SRCDIR/testsuite/lib/examples.sh"

checked=0

# One that needs a module is only parsed here, and compiled in the lab.
compile_script() {
	local pass=4 arguments=("${@:3}")
	build_example "$@"
	[[ $2 == stp ]] || return 0
	if [[ ${3-} == needs=* ]]; then
		pass=1 arguments=("${@:4}")
	fi
	run ntap -p$pass "$1" "${arguments[@]}"
	expect_status 0
	checked=$((checked + 1))
}

test_scripts_compile() {
	needs btf
	each_block compile_script
	((checked >= 5)) || fail "only $checked scripts were found"
}

blur() {
	sed -E 's/[0-9][0-9.,]*( [num]?s\b)?/N/g; s/[█▉▊▋▌▍▎▏]//g; s/[ \t]+/ /g; s/^ | $//g'
}

# check_command PLACE FILTER COMMAND SHOWN
check_command() {
	local got pattern
	run bash -c "exec 2>&1; ${3#sudo }"
	got=$(sed "s|$PWD|/home/you|g" stdout | $2)
	pattern=$(printf %s "$4" | sed 's/[][\\*?+@!(|]/\\&/g; s/\.\.\./*/g' | $2)
	# shellcheck disable=SC2053 # It is meant as a pattern.
	[[ $got == $pattern ]] || fail "$1 shows other output:"$'\n'"$4"
	[[ $4 == *error:* ]] || expect_status 0
	checked=$((checked + 1))
}

run_console() {
	local lines line command='' shown='' filter=cat
	[[ $2 == console ]] || return 0
	[[ ${3-} != varies ]] || filter=blur
	mapfile -t lines <"$1"
	for line in "${lines[@]}"; do
		if [[ $line == '$ '* ]]; then
			[[ -z $command ]] || check_command "$1" $filter "$command" "$shown"
			command=${line#\$ } shown=''
		else
			shown+=$line$'\n'
		fi
	done
	check_command "$1" $filter "$command" "$shown"
}

test_commands_print_what_is_shown() {
	needs root uprobes btf
	each_block run_console
	((checked >= 10)) || fail "only $checked commands were found"
}

test_tapset_reference_is_fresh() {
	run ntap tapsets
	expect_status 0
	diff -u "$NTAP_SRCDIR/docs/tapsets.md" stdout >difference ||
		fail "$(head -n 30 difference)"$'\n'"docs/tapsets.md is stale. Run: build/ntap tapsets -o docs/tapsets.md"
}

test_all_that_tapsets_offer_has_a_comment() {
	ntap tapsets -o reference.md 2>warnings
	[[ ! -s warnings ]] ||
		fail "$(grep warning: warnings)"$'\n'"Add the comments, and run: build/ntap tapsets -o docs/tapsets.md"
}
