/* libzstd is opened only when it is needed, so that one rare case adds nothing to the build. */
#include "compiler/types/unzstd.h"

#include <dlfcn.h>

static const char FRAME_MAGIC[] = "\x28\xb5\x2f\xfd";

/* The library's stable streaming interface. */
struct buffer {
	const void *bytes;
	size_t size, position;
};

struct zstd {
	void *(*new_stream)(void);
	size_t (*free_stream)(void *stream);
	size_t (*unpack)(void *stream, struct buffer *output, struct buffer *input);
	unsigned int (*is_error)(size_t result);
};

static bool unpack_frame(const struct zstd *zstd, struct buffer input, struct text *unpacked)
{
	void *stream = zstd->new_stream();
	char block[65536];
	size_t remaining;
	bool ok;

	if (!stream)
		return false;
	text_clear(unpacked);
	do {
		struct buffer output = { .bytes = block, .size = sizeof(block) };

		remaining = zstd->unpack(stream, &output, &input);
		text_add(unpacked, block, output.position);

		bool is_truncated = remaining && !output.position && input.position == input.size;

		ok = !zstd->is_error(remaining) && !is_truncated;
	} while (ok && remaining);
	zstd->free_stream(stream);
	return ok;
}

bool unzstd(const char *bytes, size_t size, struct text *unpacked)
{
	void *library = dlopen("libzstd.so.1", RTLD_LAZY);

	if (!library)
		return false;

	const struct zstd zstd = {
		.new_stream = dlsym(library, "ZSTD_createDStream"),
		.free_stream = dlsym(library, "ZSTD_freeDStream"),
		.unpack = dlsym(library, "ZSTD_decompressStream"),
		.is_error = dlsym(library, "ZSTD_isError"),
	};
	const char *end = bytes + size;
	bool ok = false;

	for (const char *at = bytes;
	     !ok && (at = memmem(at, (size_t)(end - at), FRAME_MAGIC, strlen(FRAME_MAGIC))); at++)
		ok = unpack_frame(&zstd, (struct buffer){ .bytes = at, .size = (size_t)(end - at) },
				  unpacked);
	dlclose(library);
	return ok;
}
