#include "compiler/compile/compile.h"

#include <sys/stat.h>

#include "compiler/compile/cache.h"
#include "compiler/compile/headers.h"
#include "compiler/compile/places.h"
#include "runtime/base/escape.h"
#include "runtime/base/version.h"
#include "runtime/bundle/seal.h"

enum {
	MANY_HANDLERS = 1000
};

/* The manifest goes in as assembly, which keeps it out of the object's BTF and its maps. */
static const char *manifest_header(struct arena *arena, const struct manifest *manifest)
{
	struct text json = { 0 }, assembly = { 0 }, header = { 0 };
	struct manifest stamped = *manifest;

	stamped.version = ntap_version;
	manifest_encode(&stamped, &json);
	text_printf(&assembly, ".pushsection " MANIFEST_SECTION "\n.ascii ");
	text_add_escaped(&assembly, text_finish(&json, arena), AS_C);
	text_printf(&assembly, "\n.popsection");
	text_printf(&header, "asm(");
	text_add_escaped(&header, text_finish(&assembly, arena), AS_C);
	text_printf(&header, ");\n");
	return text_finish(&header, arena);
}

/* Everything that the object depends on: the text that clang reads, and clang. */
static void describe_inputs(const struct clang_file *files, size_t count, const char *plugin_path,
			    struct text *inputs)
{
	struct stat plugin = { 0 };

	stat(plugin_path, &plugin);
	text_printf(inputs, "%lld %lld\n", (long long)plugin.st_size, (long long)plugin.st_mtime);
	for (size_t i = 0; i < count; i++)
		text_add(inputs, files[i].text, strlen(files[i].text) + 1);
}

bool compile(struct arena *arena, const struct translation *translation,
	     const struct compile_options *options, struct compiled *compiled, struct error *error)
{
	size_t count = 2 + bpf_header_count;
	struct clang_file *files = arena_alloc(arena, count * sizeof(*files));
	struct text inputs = { 0 }, log = { 0 };

	files[0] = (struct clang_file){ GENERATED_FILE, pin_lines(arena, translation->c) };
	files[1] =
		(struct clang_file){ "manifest.h", manifest_header(arena, translation->manifest) };
	memcpy(&files[2], bpf_headers, bpf_header_count * sizeof(*files));
	describe_inputs(files, count, options->plugin_path, &inputs);

	const char *path = options->uses_cache ? cache_path(arena, &inputs) : NULL;
	bool ok = compiled->was_cached = path && cache_load(path, &inputs, &compiled->bundle);

	if (!ok && translation->manifest->handlers.count > MANY_HANDLERS)
		notice("compiling %zu probe points, which can take minutes; a narrower wildcard is quicker",
		       translation->manifest->handlers.count);
	ok = ok ||
	     clang_compile(options->plugin_path, files, count, &compiled->bundle, &log, error);
	if (ok && !compiled->was_cached)
		seal_add(&compiled->bundle);
	if (!ok && options->is_verbose)
		fputs(text_string(&log), stderr);
	if (!ok)
		explain_clang_log(text_string(&log), error);
	else if (path && (compiled->was_cached || cache_store(path, &inputs, &compiled->bundle)))
		compiled->cache_path = path;
	text_free(&inputs);
	text_free(&log);
	return ok;
}
