# shellcheck shell=bash
# Scripts as editors save them, files that are no scripts, and the limits of size.

# shellcheck source=testsuite/lib/oversized.sh
source "$NTAP_SRCDIR/testsuite/lib/oversized.sh"

lines=$'# Größe\nprobe begin {\n\tprintln("größe")\n\texit()\n}'

test_encodings_and_line_ends() {
	local file
	printf '%s' "${lines//$'\n'/$'\r\n'}" >crlf.ntp
	printf '%s' "${lines//$'\n'/$'\r'}" >cr.ntp
	printf '\xef\xbb\xbf%s' "$lines" >bom.ntp
	printf '%s' "${lines// /$'\xc2\xa0'}" >nbsp.ntp
	iconv -f UTF-8 -t UTF-16 <<<"$lines" >utf16.ntp
	for file in crlf cr bom nbsp utf16; do
		run ntap "$file.ntp"
		expect_stdout größe
	done
}

test_binary_file_is_not_a_script() {
	printf '\1\0\0\0\377\23\0\0' >small.ntp
	head -c 3M /dev/zero >large.ntp
	for file in small.ntp large.ntp /dev/zero; do
		run ntap $file
		expect_status 1
		expect_stderr_has "$file is not a script"
		expect_stderr_has "ntprof's recordings"
	done
}

test_bundle_is_not_a_script() {
	ntap -p4 -m hello -e "$lines"
	run ntap hello.nto
	expect_status 1
	expect_stderr_has 'run it with ntaprun'
}

test_folder_is_not_a_script() {
	run ntap ./
	expect_status 1
	expect_stderr_has 'Is a directory'
}

# is_refused TEXT: the script is on standard input.
is_refused() {
	cat >big.ntp
	run prlimit --as=$((512 << 20)) ntap -p3 big.ntp
	expect_status 1
	expect_stderr_has "$1"
}

test_limits_of_the_text() {
	past_limits_of_the_text
}

test_limits_of_expansion() {
	past_limits_of_expansion
}

test_limits_of_the_preprocessor() {
	past_limits_of_the_preprocessor
}

test_library_macros() {
	mkdir first second
	echo '@define width %( 1 %) @define area %( @width * @height %)' >first/a.ntpm
	echo '@define width %( 2 %) %( 1 == 1 %? @define height %( 3 %) %)' >second/b.stpm
	echo 'function twice() { return 2 * @area }' >first/0.ntp
	run ntap -I first -I second -e '@define width %( 7 %)
		probe begin { printf("%d %d %d\n", @width, @area, twice()); exit() }'
	expect_stdout '7 3 6'

	echo 'global g' >>second/b.stpm
	run ntap -p1 -I second -e 'probe begin { }'
	expect_status 1
	expect_stderr_has "b.stpm:2:1: error: expected @define, not 'global'"
}

test_conditionals_ask_the_target_kernel() {
	local version='%( kernel_v == "6.1.0" && kernel_vr > "6.1.0-9" %? global a %)'
	local options='%( CONFIG_HZ > 99 && CONFIG_NFS == "[ym]" && CONFIG_SMP == "" %? global b %)'
	run ntap -p1 -e "%( kernel_vr == \"$(uname -r)\" %? global running %)"
	expect_stdout 'global running'
	run ntap -p1 -r 6.1.0-18-none -e "$version"
	expect_stdout 'global a'

	mkdir btf
	run ntap -p1 -r btf -e "$version"
	expect_status 1
	expect_stderr_has "'uname -r' prints under that kernel as btf/release"
	run ntap -p1 -r btf -e "$options"
	expect_status 1
	expect_stderr_has "the configuration of the kernel in 'btf' is not known"

	echo 6.1.0-18-amd64 >btf/release
	printf '%s\n' CONFIG_HZ_1=y CONFIG_HZ=250 CONFIG_NFS=m '# CONFIG_SMP is not set' | gzip >btf/config
	run ntap -p1 -r btf -e "$version $options"
	expect_stdout 'global a' 'global b'

	mkdir -p package/{boot,lib/modules/6.1.0-18-amd64}
	cp btf/config package/boot/config-6.1.0-18-amd64
	run ntap -p1 -r package/lib/modules/6.1.0-18-amd64 -e "$version $options"
	expect_stdout 'global a' 'global b'
}

test_deepest_script_runs_in_both_back_ends() {
	needs root uprobes btf
	local sum
	sum="println(pid() - pid()$(repeated 390 ' + 1'))"
	run ntap -c './oven --orders 1' -e "probe begin, process.function(\"order\") { $sum }"
	expect_stdout 390 390
}

test_text_stays_text_in_generated_c() {
	needs root uprobes btf
	local text='*/ "); ??/ \ %s #include <x>' name=$'a"b\\*\n.ntp'
	mkdir 'x*'
	cp -L oven 'x*/o"ven'
	cat >"$name" <<-'SCRIPT'
		probe process(@1).function("order") { s = "*/ \"); ??/ \\ %s #include <x>"; println(s, s == @2) }
	SCRIPT
	run ntap -c "'x*/o\"ven' --orders 1" "$name" 'x*/o"ven' "$text"
	expect_stdout "${text}1"
}
