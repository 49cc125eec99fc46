# shellcheck shell=bash
# Samples, and the table made of them. A series is a file in samples/ with a line for each round.

# add_sample SERIES AMOUNT DIVISOR
add_sample() {
	[[ -n ${is_warm_up-} ]] || awk "BEGIN { print $2 / $3 }" >>"samples/$1"
}

# repeat COUNT ROUND: after one more, which fills the caches and is not kept.
repeat() {
	local round
	is_warm_up=yes "$2"
	for ((round = 0; round < $1; round++)); do
		"$2"
	done
}

# quartiles: the lower, the median and the upper, of the numbers on standard input.
quartiles() {
	sort -g | awk '{ sorted[NR] = $1 }
		END {
			q = int((NR + 3) / 4)
			print sorted[q], sorted[int((NR + 1) / 2)], sorted[NR + 1 - q]
		}'
}

# median SERIES UNIT
median() {
	quartiles <"samples/$1" |
		awk -v unit="$2" '{ printf $2 < 10 ? "%.1f %s" : "%.0f %s", $2, unit }'
}

print_heading() {
	echo '| What | ntap | Peer | Ratio | Spread | Target | Met |'
	echo '|---|--:|--:|--:|--:|--:|---|'
}

# print_row WHAT UNIT SERIES PEER_SERIES [TARGET [≥]]: a ratio is taken within each round.
print_row() {
	local target=${5-} relation=${6-≤} test='<=' low ratio high verdict=''
	[[ $relation == ≤ ]] || test='>='
	read -r low ratio high < <(paste "samples/$3" "samples/$4" |
		awk '{ print $1 / $2 }' | quartiles)
	[[ -z $target ]] ||
		verdict=$(awk "BEGIN { print ($ratio $test $target ? \"yes\" : \"**no**\") }")
	printf '| %s | %s | %s | %.3f | %.3f to %.3f | %s | %s |\n' "$1" "$(median "$3" "$2")" \
		"$(median "$4" "$2")" "$ratio" "$low" "$high" "${target:+$relation $target}" "$verdict"
}
