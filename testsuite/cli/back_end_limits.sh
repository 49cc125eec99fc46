# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# What clang's back end cannot make into BPF is refused at a line of the handler.

# refused_within FIRST LAST TEXT: compiles big.ntp.
refused_within() {
	run ntap -p4 big.ntp
	expect_status 1
	expect_stderr_has "$3"
	[[ $(<stderr) =~ error:\ big.ntp:([0-9]+): ]] || fail "the error has no line"
	((BASH_REMATCH[1] >= $1 && BASH_REMATCH[1] <= $2)) || fail "that line is outside the handler"
}

test_stack_overflow_has_a_line() {
	{
		echo 'probe process("./oven").function("mixed") { println(pid()) }'
		echo 'probe process("./oven").function("order") {'
		printf 'v%d = gettimeofday_ns()\n' {1..90}
		printf 'println(v%d)\n' {1..90}
		echo '}'
	} >big.ntp
	refused_within 3 182 "BPF's 512-byte stack"
}

test_handler_too_long_to_jump_over_has_a_line() {
	needs long
	{
		echo 'global a probe process("./oven").function("mixed") { println(a["", 1]) }'
		echo 'probe process("./oven").function("order") { s = user_string($id)'
		printf 'a[s . s, %d]++\n' {1..700}
		echo '}'
	} >big.ntp
	refused_within 3 702 'this handler is too long'
}

# A script may need any two of them.
test_all_bpf_headers_go_together() {
	local headers=("$NTAP_SRCDIR"/runtime/bpf/*.h)
	printf '#include "%s"\n' "${headers[@]}" >all.c
	"clang-${NTAP_LLVM_VERSION:-19}" --target=bpf -fsyntax-only -Werror=macro-redefined -I"$NTAP_SRCDIR" \
		-DNTAP_{EVENT_BYTES,SCRATCH_WORDS,VALUE_WORDS,CALL_WORDS,LAYOUTS,HANDLERS,HAS_TRY}=256 all.c
}
