# shellcheck shell=bash
# Scripts that are past each limit. They call is_refused TEXT with one on standard input.

repeated() {
	yes -- "$2" | head -n "$1" | tr -d '\n'
}

past_limits_of_the_text() {
	is_refused 'limit of 1024 KiB' < <(repeated 1100000 ' ')
	is_refused 'nested more than 400 deep' <<<"probe begin { $(repeated 100000 '(') }"
	is_refused 'nested more than 400 deep' <<<"probe begin $(repeated 100000 '{')"
	is_refused 'nested more than 400 deep' <<<"probe begin { x = 1$(repeated 100000 +1) }"
	is_refused 'at most 64 characters' <<<"global $(repeated 65 x)"
	is_refused 'at most 255 bytes' <<<"probe begin { x = \"$(repeated 256 x)\" }"
	is_refused 'at most 4096 probes and definitions' < <(seq -f 'global g%g' 5000)
	is_refused 'at most 8192 probe points' < <(repeated 2049 'probe begin, begin, begin, begin { } ')
}

past_limits_of_expansion() {
	local i
	is_refused 'more than 16384 points' < <(
		for i in {1..30}; do echo "probe a$i = a$((i + 1)), a$((i + 1))"; done
		echo 'probe a31 = nothing? probe a1 { }'
	)
	is_refused 'more than 200000 terms' < <(
		for i in {1..30}; do echo "function f$i() { return f$((i + 1))() + f$((i + 1))() }"; done
		echo 'function f31() { return 1 } declare kernel { trace t() } probe kernel.trace("t") { println(f1()) }'
	)
}

past_limits_of_the_preprocessor() {
	local i
	is_refused 'expand to more than 250000 tokens' < <(
		for i in {1..30}; do echo "@define m$i %( @m$((i + 1)) @m$((i + 1)) %)"; done
		echo '@define m31 %( %) @m1'
	)
	is_refused 'nested more than 32 deep' < <(
		for i in {1..40}; do echo "@define m$i %( @m$((i + 1)) %)"; done
		echo '@m1'
	)
	is_refused 'braces make more than 1024 probe points' <<<"probe a$(repeated 20 '.{b,c}') { }"
}
