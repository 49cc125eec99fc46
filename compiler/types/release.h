/* The BTF of a kernel that is installed but not running, for `-r RELEASE`. */
#pragma once

#include "runtime/base/error.h"

/*
 * Returns a descriptor of a file holding the raw BTF of a module, or of "vmlinux", or -1.
 * `root` is prefixed to /boot and /lib/modules, and is empty for this machine.
 */
int release_open_btf(const char *root, const char *release, const char *module,
		     struct error *error);
