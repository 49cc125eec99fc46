# shellcheck shell=bash
# In a guest: a QEMU with a virtio disk on $disk. It runs no code; these functions drive the disk by
# QEMU's qtest protocol, as a driver would.

: "${disk=}" "${machine_PID=}"

# tell COMMAND...: sets $answer.
tell() {
	echo "$*" >&"${machine[1]}"
	read -r _ answer <&"${machine[0]}"
}

# power_on DRIVE_OPTIONS: one read of 4K lies ready in the queue.
power_on() {
	local line
	printf '\xf4\xeb\xfd\0%.0s' {1..16384} >halt.bin
	coproc machine {
		exec qemu-system-x86_64 -M pc -nodefaults -display none -m 16 -bios halt.bin -qtest stdio \
			-qtest-log none -name inner,debug-threads=on -object iothread,id=disk,poll-max-ns=0 \
			-drive "if=none,id=disk,format=raw,cache=none,file=$disk,$1" \
			-device virtio-blk-pci,drive=disk,iothread=disk,addr=4,disable-modern=on
	}
	for line in 'outl 0xcf8 0x80002010' 'outl 0xcfc 0xc000' 'outl 0xcf8 0x80002004' 'outw 0xcfc 7' \
		'outb 0xc012 3' 'outl 0xc008 0x100' 'outb 0xc012 7' \
		'writeq 0x100000 0x200000' 'writeq 0x100008 0x0001000100000010' \
		'writeq 0x100010 0x201000' 'writeq 0x100018 0x0002000300001000' \
		'writeq 0x100020 0x200100' 'writeq 0x100028 0x0000000200000001'; do
		tell "$line"
	done
	requests=0
}

stop_machine() {
	local process=$machine_PID
	kill "$process"
	wait "$process" || true
}

kick() {
	tell writew 0x101002 $((++requests))
	tell outw 0xc010 0
}

is_answered() { tell readw 0x102002 && ((answer == requests)); }
