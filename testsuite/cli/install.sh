# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's, or an inner shell's.
# An installed ntap works from anywhere; and so do a tarball's, a clone's and a package's.

# shellcheck source=testsuite/lib/sshd.sh
source "$NTAP_SRCDIR/testsuite/lib/sshd.sh"

: "${case_folder:?}"

# make_in_build TARGET VARIABLE...: with a folder of runners that only the test knows.
make_in_build() {
	make -s -C "$NTAP_BUILDDIR" "$@" RUNNERS="$case_folder/runners" >make.log 2>&1 || fail "$(<make.log)"
}

# Leaves the tree in 'moved here'.
install_and_move() {
	make_in_build install DESTDIR="$PWD/staged area" prefix=/opt/any
	mv 'staged area/opt/any' 'moved here'
}

# without_checkout COMMAND...
without_checkout() {
	unshare --mount sh -ec 'mount -t tmpfs none "$1"; [ ! -d "$2" ] || mount -t tmpfs none "$2"; shift 2; exec "$@"' \
		sh "$NTAP_SRCDIR" "$NTAP_BUILDDIR" "$@"
}

# does_the_main_job PREFIX
does_the_main_job() {
	local ntap=$1/bin/ntap
	cp --remove-destination "$NTAP_BUILDDIR/testsuite/bin/oven" "$NTAP_SRCDIR/testsuite/samples/oven.ntp" .
	run without_checkout "$ntap" oven.ntp --format json -c './oven --orders 20 --bake-us 2000'
	expect_status 0
	expect_json 'invariants, (.profiles[0] | (.completed | equals(20)),
		(.groups[] | stage("bake").min_ns | within(2000000; infinite)))'
	run without_checkout "$ntap" -p4 -m stages nvme_tcp_stages
	expect_status 0
	run without_checkout "$1/bin/ntaprun" --info stages.nto
	expect_stdout_has nvme_tcp_host
}

test_moved_copy_works_with_the_checkout_hidden() {
	needs root uprobes btf
	install_and_move
	mkdir elsewhere
	ln -s "$PWD/moved here/bin" elsewhere/bin
	does_the_main_job elsewhere
}

test_users_tapsets_are_found() {
	install_and_move
	mkdir one two
	echo 'function first() { return "one" }' >one/first.ntp
	echo 'function second() { return "two" }' >two/second.ntp
	NTAP_TAPSET=$PWD/two run 'moved here/bin/ntap' -I one -e 'probe oneshot { println(first(), second(), errno_str(2)) }'
	expect_stdout onetwoENOENT
}

test_moved_copy_finds_its_runner_for_another_machine() {
	needs root btf
	needs_sshd
	start_machine far
	mv client/runners "$case_folder"
	install_and_move
	run 'moved here/bin/ntap' --remote far -e 'probe oneshot { println("hello") }'
	expect_stdout hello
}

test_runners_and_manual_are_installed_and_uninstall_leaves_nothing() {
	local file
	mkdir -p "$case_folder/runners/arm64"
	echo 'a runner' >"$case_folder/runners/arm64/ntaprun"
	make_in_build install DESTDIR="$PWD/root" prefix=/usr
	[[ -x root/usr/lib/ntap/runners/arm64/ntaprun ]] || fail "the runner is not installed"
	diff -r "$NTAP_SRCDIR/docs" root/usr/share/doc/ntap/docs
	for file in share/man/man1/ntap{,run}.1 share/bash-completion/completions/ntap{,run} \
		lib/systemd/system/ntap.service share/ntap/monitoring/alerts.yml; do
		[[ -s root/usr/$file ]] || fail "$file is not installed"
	done
	make_in_build uninstall DESTDIR="$PWD/root" prefix=/usr
	run find root ! -type d -o -name 'ntap*'
	expect_stdout
}

# These build everything again, so they spare the processor what they can.
clone_sources() {
	needs long root uprobes btf
	[[ -e $NTAP_SRCDIR/.git ]] || skip "needs a git checkout"
	git clone -q "$NTAP_SRCDIR" source
	export CCACHE_DIR=${CCACHE_DIR:-$HOME/.cache/ccache} CCACHE_BASEDIR=$PWD PATH=/usr/lib/ccache:$PATH
}

logged() {
	"$@" >>"$case_folder/build.log" 2>&1 || fail "$(tail -n 30 "$case_folder/build.log")"
}

test_clone_passes_distcheck() {
	clone_sources
	cd source || exit
	logged autoreconf -i
	logged ./configure
	logged make -j "$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS='CFLAGS=-O0 CXXFLAGS=-O0'
	run git status --short
	expect_stdout
	tar -tf ntap-*.tar.xz | cut -d/ -f2- | sort >../shipped
	run comm -23 <(git ls-files | grep -v '^.gitignore$' | sort) ../shipped
	expect_stdout
}

test_debian_packages_keep_llvm_from_the_runner() {
	local package
	clone_sources
	command -v dh >/dev/null || skip "needs debhelper"
	logged env -C source DEB_BUILD_OPTIONS="noopt noautodbgsym parallel=$(nproc)" dpkg-buildpackage -b --no-sign
	run git -C source status --short
	expect_stdout
	run dpkg-deb --field ntaprun_*.deb Depends
	expect_stdout_has libbpf
	! grep -qiE 'llvm|clang|ntap' stdout || fail "the runner depends on the compiler"
	run dpkg-deb --field ntap_*.deb Depends
	expect_stdout_has libclang-cpp
	dpkg-deb --control ntaprun_*.deb control
	! grep -qE 'deb-systemd-invoke.* (re)?start' control/postinst || fail "the package starts the exporter"
	for package in ntap{,run}_*.deb; do
		dpkg-deb --extract "$package" root
	done
	rm -r source
	does_the_main_job root/usr
	run root/usr/lib/ntap/runners/"$(uname -m | sed s/aarch64/arm64/)"/ntaprun version
	expect_status 0
}
