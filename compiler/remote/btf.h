/* Local copies of the far machine's BTF, which last until ssh_close(). Both give NULL on failure.
 */
#pragma once

#include "compiler/remote/ssh.h"
#include "runtime/system/kernel/supply.h"

/* A folder, as -r takes it. */
const char *copy_far_kernel(struct ssh *ssh, bool needs_btf, struct error *error);

/* What --btf names there. */
struct supply *copy_far_supply(struct ssh *ssh, const char *far_path, struct error *error);
