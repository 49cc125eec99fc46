# shellcheck shell=bash
# Bash completion for ntap and ntaprun. Commands, options and scripts are asked of the program that
# is being completed, so they are those of its version.

# _ntap_files [ENDING...]: folders, and the files with one of these endings or, with none, all.
_ntap_files() {
	local file endings=" $* "
	compopt -o filenames 2>/dev/null
	while IFS= read -r file; do
		if [[ $# == 0 || -d ${file/#\~/$HOME} || $endings == *" .${file##*.} "* ]]; then
			COMPREPLY+=("$file")
		fi
	done < <(compgen -f -- "$current")
}

# _ntap_generate COMPGEN_OPTION...
_ntap_generate() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

# _ntap_value NAME: of an option whose line in --help begins "OPTION NAME".
_ntap_value() {
	case $1 in
	FILE | 'VMLINUX|DIR') _ntap_files ;;
	DIR) _ntap_files / ;;
	'RELEASE|DIR')
		_ntap_generate -W "$(command ls /lib/modules 2>/dev/null)"
		_ntap_files /
		;;
	COMMAND) _ntap_generate -c ;;
	PID) _ntap_generate -W "$(command ls /proc)" -X '!+([0-9])' ;;
	*'|'*) _ntap_generate -W "${1//|/ }" ;;
	*HOST)
		if declare -F _known_hosts_real >/dev/null; then
			_known_hosts_real -a -- "$current"
		else
			_ntap_generate -A hostname
		fi
		;;
	esac
}

_ntap_script() {
	if [[ ${program##*/} == ntaprun* ]]; then
		_ntap_generate -W "$(command grep -oE '\b[a-z_]+_stages\b' <<<"$help")"
		_ntap_files .nto
	else
		_ntap_generate -W "$("$program" scripts 2>/dev/null | command grep -oE '^\w+\.ntp')"
		_ntap_files .ntp .stp
	fi
}

_ntap() {
	local program=${1/#\~/$HOME} current=$2 previous=$3 command='' help commands line index operands=0
	local option_line='^  ((-[-a-zA-Z]+, )*-[-a-zA-Z]+) ([^ ]*)' options=''
	local -A values=()
	COMPREPLY=()

	# A command is the first word, unless it is spelt as an option, as -l is.
	help=$("$program" --help 2>/dev/null) || return 0
	commands=$(command sed -nE 's/^  ntap(run)? ([^ ]+).*/\2/p' <<<"$help")
	for ((index = 1; index < COMP_CWORD; index++)); do
		[[ $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[index]}"$'\n'* ]] || continue
		[[ $index == 1 || ${COMP_WORDS[index]} == -* ]] && command=${command:-${COMP_WORDS[index]}}
	done
	if [[ $command ]]; then
		help=$("$program" "$command" --help 2>/dev/null) || return 0
	else
		options=$commands
	fi
	while IFS= read -r line; do
		[[ $line =~ $option_line ]] || continue
		options+=" ${BASH_REMATCH[1]//,/}"
		values[${BASH_REMATCH[1]}]=${BASH_REMATCH[3]}
	done <<<"$help"

	# Bash makes three words of --format=json.
	if [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
		[[ $previous == --* ]] || return 0
	fi
	current=${current#=}
	if [[ ${values[${previous:-none}]-} ]]; then
		_ntap_value "${values[$previous]}"
		return 0
	fi
	if [[ $current == -* ]]; then
		_ntap_generate -W "$options"
		return 0
	fi

	for ((index = 1; index < COMP_CWORD; index++)); do
		[[ ${COMP_WORDS[index]} == @([-=]*|"$command") || ${COMP_WORDS[index - 1]} == = ||
			${values[${COMP_WORDS[index - 1]:-none}]-} ]] || operands=$((operands + 1))
	done
	((COMP_CWORD > 1)) || _ntap_generate -W "$commands" -X '-*'
	case $command in
	report | compare | dump) _ntap_files .ntr ;;
	new | scripts | tapsets | version | -[lL]) ;;
	*) if ((operands)); then _ntap_files; else _ntap_script; fi ;;
	esac
}

complete -F _ntap ntap ntaprun
