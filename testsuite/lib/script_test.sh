# shellcheck shell=bash
# Runs a .ntp test as its folder and the directives in its leading comments say.

script_needs=() script_stdout=() script_stderr=() script_json=() script_jsonl=()
script_command='' script_status=''

take_directive() {
	[[ -n $2 || $1 == stdout ]] || fail "'# $1:' has no value"
	case $1 in
	needs) read -ra script_needs <<<"${script_needs[*]} $2" ;;
	run)
		[[ -z $script_command ]] || fail "'# run:' is given twice"
		script_command=$2
		;;
	status)
		[[ -z $script_status && $2 =~ ^[0-9]+$ ]] || fail "'# status:' takes one number, once"
		script_status=$2
		;;
	stdout) script_stdout+=("$2") ;;
	stderr) script_stderr+=("$2") ;;
	json) script_json+=("$2") ;;
	jsonl) script_jsonl+=("$2") ;;
	esac
}

read_directives() {
	local LC_ALL=C names='needs|run|status|stdout|stderr|json|jsonl' line is_leading=yes
	local directive="^# ($names):( (.*))?\$"
	local misplaced="^\s*(#|//)+\s*($names)\s*:"
	local misspelt='^# ?([a-z_-]+:( |$)|(stdout|stderr|jsonl?) |needs root$|status [0-9]+$)'
	while IFS= read -r line || [[ -n $line ]]; do
		[[ -z $line || $line == '#'* ]] || is_leading=''
		if [[ -n $is_leading && $line =~ $directive ]]; then
			take_directive "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}"
		elif [[ ${line,,} =~ $misplaced || -n $is_leading && $line =~ $misspelt ]]; then
			fail "this looks like a directive, but is misspelt or not at the top: $line"
		fi
	done <"$1"
}

# script_test FOLDER/NAME.ntp
script_test() {
	local name=${1##*/} folder=${1%/*} wrapper=(unprivileged) item
	folder=${folder##*/}
	read_directives "$1"
	case $folder in
	parse*) : "${script_command:=ntap -p1 %s}" ;;
	sem*) : "${script_command:=ntap -p2 %s}" ;;
	build*) : "${script_command:=ntap -p4 %s}" ;;
	run*) : "${script_command:=ntap %s}" ;;
	esac
	if [[ $folder == *ko ]]; then
		((${#script_stderr[@]} > 0)) || fail "a refusal must say what it expects with '# stderr:'"
		: "${script_status:=1}"
	fi
	needs "${script_needs[@]}"
	[[ " ${script_needs[*]} " != *' root '* ]] || wrapper=()

	cp "$1" .
	run "${wrapper[@]}" bash -c "${script_command//%s/$name}"
	expect_status "${script_status:-0}"
	((${#script_stdout[@]} == 0)) || expect_stdout "${script_stdout[@]}"
	for item in "${script_stderr[@]}"; do expect_stderr_has "$item"; done
	for item in "${script_json[@]}"; do expect_json "$item"; done
	for item in "${script_jsonl[@]}"; do expect_jsonl "$item"; done
}
