# shellcheck shell=bash
# The examples in README.md and docs/. The words after a block's opening fence say what it is:
#
#   stp [FILE] [needs=MODULE] [ARGUMENT...]   a script, which must compile with those arguments
#   LANGUAGE FILE                             is saved as FILE, for the page's later blocks
#   console [varies]                          "$ COMMAND" lines, each with its output below it
#
# In output, ... stands for any text, and /home/you for the test's folder. With `varies`, numbers,
# units of time, bars and spacing may differ. A console block must not probe the whole machine.

# each_block FUNCTION: calls it with a file PAGE:LINE that holds the block, and the fence's words.
each_block() {
	local page place words
	for page in "$NTAP_SRCDIR"/{README.md,docs/*.md}; do
		awk -v page="${page##*/}" '
			/^```/ && file { close(file); file = ""; next }
			/^```/ { file = page ":" FNR; printf "" >file; print file, substr($0, 4); next }
			file { print >file }' "$page" >blocks
		while read -r -u 3 place words; do
			read -r -a words <<<"$words"
			if [[ ${words[1]-} =~ ^[a-z_]+\.[a-z]+$ ]]; then
				cp "$place" "${words[1]}"
				unset 'words[1]'
			fi
			((${#words[@]} == 0)) || "$1" "$place" "${words[@]}"
		done 3<blocks
	done
}

# build_example PLACE WORD...: a C program is built, so that its page's scripts can probe it.
build_example() {
	local source
	[[ $2 == c ]] || return 0
	for source in *.c; do
		! cmp -s "$source" "$1" || cc -g -o "${source%.c}" "$source"
	done
}
