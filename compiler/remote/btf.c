#include "compiler/remote/btf.h"

#include <sys/stat.h>

#include "runtime/base/escape.h"
#include "runtime/base/file.h"
#include "runtime/system/kernel/types.h"

/* There may be no tar, so each file follows a line of $token and its name. The last has no name. */
static const char senders[] =
	"send() { [ -f \"$2\" ] && [ -r \"$2\" ] && echo \"$token$1\" && { cat -- \"$2\" || exit; }; }\n"
	"send_all() { for file in \"$1\"/*; do send \"${file##*/}\" \"$file\"; done; }\n";

static const char kernel_files[] =
	"send_all " RUNNING_BTF_DIRECTORY "\n"
	"send kallsyms /proc/kallsyms\n"
	"send release /proc/sys/kernel/osrelease\n"
	"send config /proc/config.gz || send config \"/boot/config-$(uname -r)\"";

static bool unpack(struct ssh *ssh, const struct text *packed, const char *folder,
		   struct error *error)
{
	size_t token_length = strlen(ssh->token);
	const char *at = text_string(packed), *end = at + packed->length;

	while ((size_t)(end - at) > token_length) {
		const char *name = at + token_length;
		const char *newline = memchr(name, '\n', end - name);

		if (newline == name)
			return true;
		at = newline ? memmem(newline, end - newline, ssh->token, token_length) : NULL;
		if (!at || memchr(name, '/', newline - name))
			break;

		const char *path =
			arena_printf(ssh->arena, "%s/%.*s", folder, (int)(newline - name), name);

		if (!file_write(path, newline + 1, at - newline - 1, error))
			return false;
	}
	return fail(error, "%s: the BTF arrived damaged", ssh->host);
}

static const char *copy(struct ssh *ssh, const char *sending, const char *name, struct error *error)
{
	const char *folder = arena_printf(ssh->arena, "%s/%s", ssh->folder, name);
	struct request request = {
		"read the BTF",
		.script = arena_printf(ssh->arena, "token=%s\n%s%s\necho $token", ssh->token,
				       senders, sending),
	};
	bool ok = (mkdir(folder, 0700) == 0 || fail(error, "cannot make %s: %m", folder)) &&
		  ssh_request(ssh, &request, error) && unpack(ssh, &request.answer, folder, error);

	text_free(&request.answer);
	return ok ? folder : NULL;
}

const char *copy_far_kernel(struct ssh *ssh, bool needs_btf, struct error *error)
{
	const char *folder = copy(ssh, kernel_files, "kernel", error);

	if (!folder || !needs_btf ||
	    file_exists(arena_printf(ssh->arena, "%s/" KERNEL_PROPER, folder)))
		return folder;
	fail(error, "the kernel of %s has no BTF", ssh->host);
	with_help(error, "give --btf the path of its types on that machine");
	return NULL;
}

struct supply *copy_far_supply(struct ssh *ssh, const char *far_path, struct error *error)
{
	const char *sending = arena_printf(
		ssh->arena,
		"path=%s\n"
		"[ -e \"$path\" ] || { echo \"--btf names a path there, and $path is none\" >&2; exit 1; }\n"
		"send " KERNEL_PROPER " \"$path\" || send_all \"$path\"",
		escape(ssh->arena, far_path, AS_SHELL));
	const char *folder = copy(ssh, sending, "supply", error);

	return folder ? supply_at(ssh->arena, folder) : NULL;
}
