# shellcheck shell=bash
# Script tests: a .ntp file each, in a folder named for a pass and a verdict.

suite_script() {
	local file name
	for file in "$NTAP_SRCDIR"/testsuite/{parseok,parseko,semok,semko,buildok,runok,runko}/*.ntp; do
		name=script/${file#"$NTAP_SRCDIR/testsuite/"}
		name=${name%.ntp}
		is_selected "$name" || continue
		run_case "$name" 60 "$NTAP_SRCDIR/testsuite/lib/script_test.sh" script_test "$file"
	done
}
