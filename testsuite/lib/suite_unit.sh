# shellcheck shell=bash
# Unit tests: cmocka programs, each case counted from their TAP output.

: "${scratch:?}"

# count_cases NAME STATUS OUTPUT
count_cases() {
	local name=$1 status=$2 planned=0 seen=0 failures=0 index line
	local plan='^1\.\.([0-9]+)$' result='^(not )?ok [0-9]+ (- |# SKIP )(.*)$' lines=() said=()
	mapfile -t lines <"$3"
	for index in "${!lines[@]}"; do
		line=${lines[index]}
		if [[ $line =~ $plan ]]; then
			planned=$((planned + BASH_REMATCH[1]))
		elif [[ $line =~ $result ]]; then
			seen=$((seen + 1))
			if [[ ${BASH_REMATCH[2]} == '# SKIP ' ]]; then
				# cmocka's skip() takes no reason, so what the case last printed is taken for it.
				skipped "$name/${BASH_REMATCH[3]}" "${said[*]:-it gave no reason}"
			elif [[ -z ${BASH_REMATCH[1]} ]]; then
				passed "$name/${BASH_REMATCH[3]}"
			else
				failures=$((failures + 1))
				failed "$name/${BASH_REMATCH[3]}" < <(
					tail -n "+$((index + 2))" "$3" | sed -E '/^([^#]|# (not )?ok - )/,$d'
					((${#said[@]} == 0)) || printf '%s\n' "${said[@]}"
				)
			fi
			said=()
		elif [[ $line != '#'* && $line != 'TAP version'* ]]; then
			said+=("$line")
		fi
	done
	if ((seen == 0 || seen != planned || (status != 0 && failures == 0))); then
		failed "$name" < <(echo "status $status after $seen of $planned cases" && tail -n 30 "$3")
	fi
}

suite_unit() {
	local program name folder
	for program in "$NTAP_BUILDDIR"/testsuite/bin/*_test; do
		name=unit/${program##*/}
		is_selected "$name" || continue
		folder=$(mktemp -d "$scratch/unit.XXXXXX") || exit
		CMOCKA_MESSAGE_OUTPUT=TAP XDG_CACHE_HOME=$folder/cache \
			supervise 300 env -C "$folder" "$program" >"$folder.tap"
		count_cases "$name" $? "$folder.tap"
	done
}
