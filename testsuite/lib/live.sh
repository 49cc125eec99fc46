# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# What the tests of top and --listen share.

PATH+=:$NTAP_BUILDDIR/servers/usr/bin

# needs_programs PROGRAM...
needs_programs() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "needs $program"
	done
}

# eventually COMMAND...: fails if it has not succeeded within a minute.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || return 1
		sleep 0.05
	done
}

# known_bundle FIELDS SETTINGS REST: writes known.nto, whose times are given and not measured.
# Each of the oven's orders is mixed for 1 ms; one of size 4096 bakes for 3 ms, and one of 512 for 9.
known_bundle() {
	needs root uprobes
	cat >known.ntp <<-SCRIPT
		pipeline oven (id) {
			field size: bytes${1:+, $1}
			start process("./oven").function("order") at 1000000 {
				id = \$id; size = \$size; $2
			}
			stage mix until process("./oven").function("mixed") at 2000000 { id = \$id }
			# Until it leaves the oven.
			stage bake until process("./oven").function("baked")
				at (\$id % 2 ? 11000000 : 5000000) { id = \$id }
		}
		$3
	SCRIPT
	ntap -w -p4 --keep-fields -m known known.ntp >/dev/null
}

# As a script spells it: quotes, a backslash, a newline, an escape code, markup and a stray byte.
# shellcheck disable=SC2034
hostile_text='"=a\",b\\\n\033[2J<script>\377é"'
