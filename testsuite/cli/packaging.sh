# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# The man pages, the completion and the editors' files.

packaging=$NTAP_SRCDIR/packaging

# commands_of PROGRAM
commands_of() {
	"$1" --help | awk -v program="$1" '$1 == program { print $2 }' | sort -u
}

# options_in_help PROGRAM [COMMAND]
options_in_help() {
	"$@" --help | grep -oE '^  (-[-a-zA-Z]+(, )?)+' | grep -oE -- '-[-a-zA-Z]+' | sort -u
}

# all_options PROGRAM
all_options() {
	local command
	for command in '' $(commands_of "$1"); do
		options_in_help "$1" ${command:+"$command"}
	done | sort -u
}

# tags_of PAGE...: the bold words that head a paragraph.
tags_of() {
	grep -hA1 '^\.TP' "$@" | sed 's/\\-/-/g' | grep -oP '^\\fB(ntap(run)? )?\K[^\\]+' | tr -s ', ' '\n' | sort -u
}

expect_same() {
	[[ -n $1 ]] || fail "nothing was found to compare"
	diff <(echo "$1") <(echo "$2") >&2 || fail "$3"
}

test_man_pages_have_what_help_has() {
	local program
	for program in ntap ntaprun; do
		expect_same "$({ all_options $program && commands_of $program; } | sort -u)" \
			"$(tags_of "$NTAP_BUILDDIR/$program.1")" "$program.1 (>) differs from --help (<)"
	done
	run grep -A3 -F '\-\-force' "$NTAP_BUILDDIR/ntap.1"
	expect_stdout '\fB\-\-force\fR' '\&Overwrite the file if it exists.' .br 'For record.'
}

test_man_pages_format_without_a_warning() {
	command -v groff >/dev/null || skip "needs groff"
	run groff -man -ww -z "$NTAP_BUILDDIR"/ntap{,run}.1
	expect_status 0
	[[ ! -s stderr ]] || fail "groff complains"
}

# completions WORD...: of the last one.
completions() {
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
	# shellcheck source=/dev/null
	source "$packaging/completion.sh"
	_ntap "$1" "${*: -1}" "${*: -2:1}"
	printf '%s\n' "${COMPREPLY[@]}" | sort
}

# offers 'WORD,...' WORD...
offers() {
	expect_same "${1//,/$'\n'}" "$(completions "${@:2}")" "'${*:2}' is completed (>) wrongly"
}

test_completion_offers_what_help_has() {
	local program command
	for program in ntap ntaprun; do
		offers "$({ options_in_help $program && commands_of $program | grep ^-; } | sort)" $program -
		for command in $(commands_of $program | grep -v '^-[lL]'); do
			offers "$(options_in_help $program "$command")" $program "$command" -
			completions $program "${command:0:2}" | grep -qxe "$command" || fail "$command is not offered"
		done
	done
	offers "$(options_in_help ntap -L)" ntap -I . -L begin -
	offers --remote ntap record --rem
	offers --fail-above ntap compare --fa
}

test_completion_knows_values_scripts_and_files() {
	mkdir z_folder
	touch 'z one.ntp' z.stp z.nto z.ntr z.txt
	offers 'z one.ntp,z.stp,z_folder' ntap -T 5 z
	offers z.nto,z_folder ntaprun record --format = json z
	offers z.ntr,z_folder ntap report z.ntr z
	offers z_folder ntap -I z
	offers z.txt ntap z.stp z.t
	offers nvme_tcp_stages.ntp ntap nvme_t
	offers nvme_tcp_stages ntaprun nvme_t
	offers json ntap --format j
	offers csv ntap dump --format = c
	offers arm,arm64,x86_64 ntap -a ''
	offers auto,fentry,kprobe,ring,uprobe ntaprun --attach ''
}

test_vim_tells_keywords_from_names() {
	command -v vim >/dev/null || skip "needs vim"
	cat >sample.ntp <<-'SCRIPT'
		pipeline oven (id) {
			start kernel.function("a#b") { id = $list->next }
			optional stage mix until last kernel.trace("t") # note
		}
		probe end {
			start = $# + 0x1f
			if (@count(s)) printf("%5d\n", stage)
		}
	SCRIPT
	cat >groups.vim <<-'VIM'
		let words = split('pipeline start function #b $list next stage until note probe start $# 0x1f if @count %5d stage')
		call cursor(1, 1)
		let found = map(words, {_, word -> search('\V' . word, 'cW') ? word . '=' . synIDattr(synID(line('.'), col('.'), 1), 'name') : ''})
		call writefile([&filetype] + found, 'stdout')
		quit!
	VIM
	vim -es -N -u NONE -i NONE --cmd "set runtimepath^=$packaging/vim" --cmd 'syntax on' -S groups.vim sample.ntp
	expect_stdout ntap pipeline=ntapDefinition start=ntapClause function=ntapComponent '#b=ntapString' \
		'$list=ntapContext' next=ntapComponent stage=ntapClause until=ntapClause note=ntapComment \
		probe=ntapDefinition start= '$#=ntapArgument' 0x1f=ntapNumber if=ntapConditional \
		@count=ntapOperator %5d=ntapFormat stage=
}

test_packages_have_the_programs_version() {
	local version
	version=$(ntap version | cut -d' ' -f2)
	expect_json ".version | equals(\"$version\")" "$packaging/vscode/package.json"
	expect_json '.scopeName | equals("source.ntap")' "$packaging/vscode/ntap.tmLanguage.json"
	[[ $(head -n 1 "$NTAP_SRCDIR/debian/changelog") == "ntap ($version) "* ]] || fail "debian/changelog is behind"
}
