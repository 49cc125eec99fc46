# shellcheck shell=bash
# The linters. Sources are found without git, so that a tarball can be checked too.

# sources FIND_TEST...: NUL-separated, less what a build in the source tree generates.
sources() {
	find . \( -name .git -o -path ./build -o -path ./build-aux -o -path ./autom4te.cache \
		-o -path ./testsuite/bin -o -path "./${NTAP_BUILDDIR#"$NTAP_SRCDIR/"}" \) -prune -o \
		-type f ! -path './config*' ! -path ./built_with.h ! -path './compiler/parse/grammar.[ch]' \
		! -path './compiler/parse/scanner.[ch]' \( "$@" \) -printf '%P\0' | sort -z
}

# llvm_tool NAME: of the version that ./dev chose, or else the one that the style was set with.
llvm_tool() {
	command -v "$1-${NTAP_LLVM_VERSION:-19}" || command -v "$1" ||
		fail "$1 is missing; './dev lint' installs it"
}

test_clang_format() {
	local tool
	tool=$(llvm_tool clang-format)
	cd "$NTAP_SRCDIR" || exit
	sources -name '*.[ch]' -o -name '*.cc' | xargs -0 "$tool" --dry-run --Werror ||
		fail "'${tool##*/} -i FILE' mends these"
}

# tidy_file CLANG_TIDY LLVM_CONFIG FILE: prints all at once, since several run side by side.
tidy_file() {
	local flags=(-D_GNU_SOURCE -I. "-I$NTAP_BUILDDIR" -include "$NTAP_BUILDDIR/config.h")
	local llvm inputs stamp digest output
	case $3 in
	runtime/bpf/*)
		flags=(-xc -std=gnu11 --target=bpf -mcpu=v3 -ffreestanding -g -I. -Iruntime/bpf)
		# Generated C defines these before it includes the headers.
		flags+=(-DNTAP_EVENT_BYTES=256 -DNTAP_SCRATCH_WORDS=256 -DNTAP_VALUE_WORDS=32)
		flags+=(-DNTAP_CALL_WORDS=2 -DNTAP_LAYOUTS=8 -DNTAP_HANDLERS=8 -DNTAP_HAS_TRY=1)
		;;
	*.bpf.c) flags=(--target=bpf -mcpu=v3 -I. "-I/usr/include/$(uname -m)-linux-gnu" -D__TARGET_ARCH_x86) ;;
	*.cc)
		read -ra llvm <<<"$("$2" --cxxflags)"
		flags+=("${llvm[@]/#-I/-isystem}")
		;;
	runtime/cli/prebuilt.c) flags+=(-std=gnu11 '-DPREBUILT_FOLDER="."' '-DEACH_PREBUILT(X)=X(name)') ;;
	*) flags+=(-std=gnu11) ;;
	esac
	# The analyser takes seconds a file, so it gets a quarter of its usual budget, and a file that
	# has passed is not checked again until it, a header of its own or the checks change.
	flags+=(-Xclang -analyzer-config -Xclang max-nodes=50000)
	stamp=$NTAP_BUILDDIR/tidy/$3
	read -rd '' -a inputs < <(cc -xc -MM -MG -MT '' -I. -Iruntime/bpf "$3" 2>/dev/null | tr ':\134' ' ')
	digest=$({ echo "$1" "${flags[@]}" && cat {.,testsuite}/.clang-tidy "$3" "${inputs[@]}"; } 2>&1 | sha256sum)
	[[ -f $stamp && $(<"$stamp") == "$digest" ]] && return

	if ! output=$("$1" --quiet "$3" -- "${flags[@]}" 2>&1); then
		grep -v ' generated\.$' <<<"$output"
		return 1
	fi
	mkdir -p "${stamp%/*}" && echo "$digest" >"$stamp"
}

test_clang_tidy() {
	local tidy config
	tidy=$(llvm_tool clang-tidy)
	config=$(llvm_tool llvm-config)
	[[ -f $NTAP_BUILDDIR/config.h ]] || fail "clang-tidy needs a build; './dev lint' makes one"
	cd "$NTAP_SRCDIR" || exit
	export -f tidy_file
	sources -name '*.c' -o -name '*.cc' -o -path './runtime/bpf/*.h' |
		xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_file "$@"' tidy "$tidy" "$config" ||
		fail "clang-tidy found the above"
}

test_shellcheck() {
	local file files=()
	cd "$NTAP_SRCDIR" || exit
	while IFS= read -rd '' file; do
		if [[ $file == *.sh ]] || head -n 1 "$file" | grep -qE '^#!.*\b(ba)?sh\b'; then
			files+=("$file")
		fi
	done < <(sources -name '*.sh' -o ! -name '*.*')
	shellcheck --external-sources --shell=bash "${files[@]}" || fail "shellcheck found the above"
}

test_layers() {
	cd "$NTAP_SRCDIR" || exit
	sources -path './compiler/*.[chyl]' -o -path './compiler/*.cc' -o -path './runtime/*.[ch]' |
		xargs -0 awk -f testsuite/lib/layers.awk docs/design.md ||
		fail "a folder may include only those that the table in docs/design.md puts below it"
}

# The bench sources all its files into one shell, and no test runs it.
test_bench_defines_each_function_once() {
	cd "$NTAP_SRCDIR/testsuite/bench" || exit
	! grep -ho '^\w*()' run ./*.sh | sort | uniq -d | grep . || fail "the later of each replaces the earlier"
}
