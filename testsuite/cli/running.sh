# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# The points `running`, whose programs ntap finds by itself. Only copies made here have what they seek.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# make_shop NAME CC_OPTION...: at each line of its input it serves three orders, and echoes the line.
make_shop() {
	cat >shop.c <<-SOURCE
		#include <stdio.h>
		#include <sys/sdt.h>
		struct order { long ID, size; };
		__attribute__((noipa)) void take(struct order *order) { order->size++; }
		__attribute__((noipa)) void SERVE(struct order *order) { MARK; }
		int $symbol;
		int main(void) {
			for (char line[8]; fgets(line, sizeof(line), stdin); fputs(line, stdout), fflush(stdout))
				for (long i = 0; i < 3; i++) { struct order order = { i, 7 }; take(&order); SERVE(&order); }
		}
	SOURCE
	cc -O1 -g -w -DID=id -DSERVE=serve -DMARK= "${@:2}" shop.c -o "$1"
}

symbol=only_in_shop_$$
with_mark='-DMARK=asm volatile("" ::: "memory"); STAP_PROBE2(shop, served, order, order->id * 2 + 1)'

write_script() {
	needs root uprobes btf
	cat >shop.ntp <<-SCRIPT
		@define shop %( running("$symbol").unmarked("shop") %)
		pipeline shop (process, id) {
			field size
			start @shop.function("take") {
				process = pid(); id = \$order->id; size = \$order->size
			}
			stage cook until @shop.function("serve") {
				process = pid(); id = \$order->id
			}
		}
		profile shop by size
	SCRIPT
}

test_programs_that_do_not_fit_are_left_out_and_named() {
	write_script
	make_shop good
	make_shop renamed_member -DID=number
	make_shop renamed_function -DSERVE=deliver
	make_shop no_types -g0
	make_shop marked "$with_mark"
	run ntap --format json shop.ntp -c 'for shop in ./good ./renamed_member ./renamed_function ./no_types ./marked; do
		echo | $shop; done'
	expect_status 0
	expect_json '.profiles[0] | [.started, .completed, .groups[0].by.size] | equals([3, 3, 7])'
	expect_stderr_has "shop: by uprobes on the functions of $PWD/good; a flight meets 2 of them"
	expect_stderr_has "renamed_member does not fit: struct order has no member 'id'"
	expect_stderr_has "renamed_function has no function 'serve'"
	expect_stderr_has 'no_types has no debug information'
	expect_stderr_lacks "$PWD/marked"
}

test_running_library_and_separate_debug_file_are_found() {
	write_script
	make_shop libshop.so -shared -fPIC -Dmain=shop_main
	objcopy --only-keep-debug libshop.so shop.debug
	objcopy --strip-all --add-gnu-debuglink=shop.debug libshop.so
	echo 'int shop_main(void); int main(void) { return shop_main(); }' | cc -xc - -L. -lshop -Wl,-rpath,"$PWD" -o front
	coproc SHOP { exec ./front; }
	echo >&"${SHOP[1]}" && read -r <&"${SHOP[0]}"
	ntap --format json shop.ntp >report 2>log &
	eventually grep -qs 'ntap: profiling' log || fail "$(<log)"
	echo >&"${SHOP[1]}" && read -r <&"${SHOP[0]}"
	kill -TERM $!
	wait $!
	expect_json '.profiles[0].completed | equals(3)' report
}

test_bundle_does_not_depend_on_what_is_running() {
	write_script
	run ntap -p4 -m shop shop.ntp
	expect_status 1
	expect_stderr_has 'functions are found only if the script is compiled where it runs'
	expect_stderr_has 'name the program with -c or -x'
}

test_one_bundle_reads_the_marks_of_any_build() {
	needs root uprobes btf
	ntap -p4 -m marks -e 'probe running.provider("shop").mark("served") { println(user_long($arg1), " ", $arg2) }'
	for level in 1 2; do
		make_shop shop "$with_mark" -O$level
		run ntaprun marks.nto -c 'echo | ./shop >/dev/null'
		expect_stdout '0 1' '1 3' '2 5'
	done
	make_shop shop '-DMARK=STAP_PROBE2(shop, served, order, 5)'
	run ntaprun marks.nto -c ./shop
	expect_status 1
	expect_stderr_has 'has no $arg2 in a 64-bit register'
	make_shop shop
	run ntaprun marks.nto -c ./shop
	expect_stderr_has 'the command has no marks from shop'
}
