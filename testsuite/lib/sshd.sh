# shellcheck shell=bash
# Far machines for the tests of --remote. Each is a real sshd on a loopback port, in a mount namespace
# where /run is the folder NAME, and whose users have a few of busybox's commands and no others.

sshd=/usr/sbin/sshd
[[ -x $sshd ]] || sshd=$(dirname "$(realpath "$(command -v ntap)")")/servers$sshd

needs_sshd() {
	[[ -x $sshd ]] || skip "needs openssh-server"
	command -v busybox >/dev/null || skip "needs busybox"
}

# Puts an ssh and an ntap first on PATH. That ssh knows only the test's machines, and that ntap has
# the built ntaprun in the place of a static one.
prepare_client() {
	local build runners
	build=$(dirname "$(realpath "$(command -v ntap)")")
	runners=client/runners/$(uname -m | sed s/aarch64/arm64/)
	mkdir -p "$runners" client/tmp
	ssh-keygen -qt ed25519 -N '' -f client/key
	printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$PWD/client/config" >client/ssh
	chmod +x client/ssh
	cp "$build/ntap" client
	strip -o "$runners/ntaprun" "$build/ntaprun"
	ln -st client "$build"/{ntap-clang.so,tapsets,scripts}
	cat >client/config <<-CONFIG
		Include $PWD/client/*.host
		ProxyCommand false
		User admin
		IdentityFile $PWD/client/key
		IdentityAgent none
		UserKnownHostsFile $PWD/client/known_hosts
	CONFIG
	PATH=$PWD/client:$PATH
	hash -r
}

# furnish_machine NAME: `admin` is root there, and `visitor` is not.
furnish_machine() {
	local applet
	mkdir -p "$1"/{bin,sshd,home,tmp}
	chmod 1777 "$1"/{home,tmp}
	for applet in sh cat chmod id mkdir readlink rm rmdir sleep uname; do
		ln -s "$(command -v busybox)" "$1/bin/$applet"
	done
	printf '%s\n' admin:*:0:0::/run/home:/run/bin/sh visitor:*:4321:4321::/run/home:/run/bin/sh \
		sshd:*:4322:4322::/run/sshd:/bin/false |
		cat /etc/passwd - >"$1/passwd"
	ssh-keygen -qt ed25519 -N '' -f "$1/key"
	echo "$1 $(<"$1/key.pub")" >>client/known_hosts
	cp client/key.pub "$1/authorized_keys"
	cat >"$1/config" <<-CONFIG
		ListenAddress 127.0.0.1
		HostKey /run/key
		AuthorizedKeysFile /run/authorized_keys
		KexAlgorithms curve25519-sha256
		PasswordAuthentication no
		PidFile none
		StrictModes no
		SetEnv PATH=/run/bin TMPDIR=/run/tmp
	CONFIG
}

# start_machine NAME [SHELL_COMMAND]: the command shapes its namespace. Sets $sshd_pid.
start_machine() {
	local port
	[[ -d client ]] || prepare_client
	furnish_machine "$1"
	for _ in {1..20}; do
		port=$((10000 + RANDOM % 20000))
		: >"$1/log"
		unshare --mount sh -ec "mount --bind $1 /run; mount --bind /run/passwd /etc/passwd
			${2-}
			exec $sshd -D -p $port -f /run/config -E /run/log" </dev/null >>"$1/log" 2>&1 &
		sshd_pid=$!
		while kill -0 $sshd_pid 2>/dev/null; do
			grep -q 'Server listening' "$1/log" && break 2
			sleep 0.02
		done
	done
	kill -0 "$sshd_pid" 2>/dev/null || { cat "$1/log" >&2 && return 1; }
	printf 'Host %s\nHostName 127.0.0.1\nPort %s\nHostKeyAlias %s\nProxyCommand none\n' \
		"$1" $port "$1" >"client/$1.host"
}

# is_tidy NAME: nothing is left of a run there.
is_tidy() {
	[[ -z $(find "$1/tmp" "$1/home" "$1"/ntap-* -name 'ntap-*' 2>/dev/null) ]]
}
