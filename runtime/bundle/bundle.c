#include "runtime/bundle/bundle.h"

#include <gelf.h>

#include "runtime/base/file.h"
#include "runtime/bundle/seal.h"

enum {
	MAX_BUNDLE_BYTES = 64 << 20
};

static const Elf_Data *find_manifest(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (name && same(name, MANIFEST_SECTION))
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

static bool read_manifest(struct bundle *bundle, struct error *error)
{
	if (bundle->size < SELFMAG || memcmp(bundle->bytes, ELFMAG, SELFMAG) != 0) {
		fail(error, "it is not a bundle");
		return with_help(error, "'ntap -p4 -m NAME SCRIPT' compiles a script to NAME.nto");
	}
	elf_version(EV_CURRENT);

	Elf *elf = elf_memory((char *)bundle->bytes, bundle->size);
	const Elf_Data *json = elf ? find_manifest(elf) : NULL;

	if (json && json->d_buf)
		bundle->manifest = manifest_decode(bundle->arena, json->d_buf, json->d_size, error);
	else
		fail(error, "it has no manifest, so it is corrupt, cut short or not made by ntap");
	elf_end(elf);
	return bundle->manifest != NULL;
}

/* A newer format may be sealed in another way, so a seal is missed only once the format is known.
 */
static bool open_bundle(struct bundle *bundle, struct error *error)
{
	enum seal_state seal = seal_check(bundle->bytes, &bundle->size);

	if (seal == SEAL_BROKEN)
		return fail(error, "it is corrupt: its checksum does not match");
	if (!read_manifest(bundle, error))
		return false;
	return seal == SEAL_INTACT || bundle->manifest->format == 1 ||
	       fail(error, "it has no checksum, so it is corrupt or cut short");
}

struct bundle *bundle_from_bytes(const char *name, const char *bytes, size_t size,
				 struct error *error)
{
	struct arena *arena = arena_new();
	struct bundle *bundle = NEW(arena, struct bundle, .bytes = arena_copy(arena, bytes, size),
				    .size = size, .arena = arena);
	struct error why = { 0 };

	if (open_bundle(bundle, &why))
		return bundle;
	fail(error, "cannot use %s: %s", name, why.cause);
	with_help(error, "%s", why.help[0] ? why.help : "copy it again, or compile it again");
	bundle_free(bundle);
	return NULL;
}

struct bundle *bundle_from_file(const char *path, struct error *error)
{
	struct text contents = { 0 };
	struct bundle *bundle = NULL;

	if (file_read(path, MAX_BUNDLE_BYTES, &contents, error))
		bundle = bundle_from_bytes(path, text_string(&contents), contents.length, error);
	text_free(&contents);
	return bundle;
}

void bundle_free(struct bundle *bundle)
{
	if (bundle)
		arena_free(bundle->arena);
}
