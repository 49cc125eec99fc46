/* runner.mk compiles the bundles, and defines PREBUILT_FOLDER and EACH_PREBUILT. */
#include "runtime/cli/prebuilt.h"

#include <lzma.h>

#include "runtime/base/text.h"

#define EMBED_FILE(symbol, file)                                                                   \
	extern const uint8_t symbol[] __attribute__((visibility("hidden")));                       \
	extern const uint8_t symbol##_end[] __attribute__((visibility("hidden")));                 \
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"" PREBUILT_FOLDER "/" file           \
		"\"\n" #symbol "_end:\n.popsection");
#define EMBED(name)                                                                                \
	EMBED_FILE(plain_##name, #name ".nto.xz")                                                  \
	EMBED_FILE(full_##name, #name ".all_fields.nto.xz")
#define LIST_ENTRY(name)                                                                           \
	{ #name, { plain_##name, plain_##name##_end }, { full_##name, full_##name##_end } },

struct packed {
	const uint8_t *start, *end;
};

EACH_PREBUILT(EMBED)

static const struct prebuilt {
	const char *name;
	struct packed plain, full;
} prebuilts[] = { EACH_PREBUILT(LIST_ENTRY) };

#define AFTER_A_SPACE(name) " " #name

const char bundle_help[] =
	"BUNDLE is a .nto file, or one that is built in:\n " EACH_PREBUILT(AFTER_A_SPACE);

const char *prebuilt_default(void)
{
	return prebuilts[0].name;
}

static const struct prebuilt *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(prebuilts); i++) {
		size_t length = strlen(prebuilts[i].name);

		if (strncmp(name, prebuilts[i].name, length) == 0 &&
		    (!name[length] || same(name + length, ".ntp")))
			return &prebuilts[i];
	}
	return NULL;
}

bool is_prebuilt(const char *name)
{
	return find(name) != NULL;
}

static bool unpack(struct packed packed, struct text *bytes)
{
	lzma_stream stream = { .next_in = packed.start, .avail_in = packed.end - packed.start };
	lzma_ret status = lzma_stream_decoder(&stream, UINT64_MAX, 0);
	uint8_t block[16384];

	while (status == LZMA_OK) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = lzma_code(&stream, LZMA_FINISH);
		text_add(bytes, (char *)block, sizeof(block) - stream.avail_out);
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

struct bundle *prebuilt_bundle(const char *name, bool has_all_fields, struct error *error)
{
	const struct prebuilt *prebuilt = find(name);
	struct bundle *bundle = NULL;
	struct text bytes = { 0 };

	if (unpack(has_all_fields ? prebuilt->full : prebuilt->plain, &bytes)) {
		bundle = bundle_from_bytes(name, bytes.bytes, bytes.length, error);
	} else {
		fail(error, "this ntaprun's copy of %s is damaged", name);
		with_help(error, "copy ntaprun again");
	}
	text_free(&bytes);
	return bundle;
}
