/* Copies of the far machine's BTF. Both return a local folder that lasts until ssh_close(), or
 * NULL. */
#pragma once

#include "compiler/remote/ssh.h"

/* As -r takes it. */
const char *copy_far_kernel(struct ssh *ssh, struct error *error);

/* As --btf takes it. */
const char *copy_far_supply(struct ssh *ssh, const char *far_folder, struct error *error);
