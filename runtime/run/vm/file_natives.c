/* The built-in functions that look at files. Each gives "" for what it cannot find. */
#include <glob.h>

#include "runtime/base/file.h"
#include "runtime/run/vm/machine.h"
#include "runtime/system/kernel/cgroups.h"

enum {
	MAX_SEARCHED_BYTES = 4 << 20
};

void native_file_matching(struct vm *vm)
{
	glob_t found = { 0 };
	const char *path = glob(vm_pop_string(vm), 0, NULL, &found) == 0 ? found.gl_pathv[0] : "";

	vm_push_string(vm, path, strlen(path));
	globfree(&found);
}

void native_file_text_after(struct vm *vm)
{
	const char *sought = vm_pop_string(vm), *path = vm_pop_string(vm);
	struct text contents = { 0 };
	struct stat status;

	/* A pipe could keep it waiting for ever. */
	if (!is_standard(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode))
		file_read(path, MAX_SEARCHED_BYTES, &contents, &(struct error){ 0 });

	const char *found = strstr(text_string(&contents), sought);
	const char *after = found ? found + strlen(sought) : "";

	vm_push_string(vm, after, strlen(after));
	text_free(&contents);
}

/* A path that is too long loses its beginning, since its end says most. */
void native_cgroup_path(struct vm *vm)
{
	struct arena *arena = arena_new();
	const char *path = cgroup_path(arena, vm_pop_number(vm)) ?: "";

	if (strlen(path) >= NTAP_STRING_BYTES)
		path += strlen(path) - (NTAP_STRING_BYTES - 1);
	vm_push_string(vm, path, strlen(path));
	arena_free(arena);
}
