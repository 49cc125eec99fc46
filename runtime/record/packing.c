#include "runtime/record/packing.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
	RAW_DEFLATE = -MAX_WBITS, /* blocks have checksums of their own */
	MEMORY_LEVEL = 8,
	NOISE_SAMPLE = 512, /* about so many bytes tell it */
};

static voidpf allocate(voidpf context, uInt count, uInt size)
{
	(void)context;
	return xcalloc(count, size);
}

static void release(voidpf context, voidpf memory)
{
	(void)context;
	free(memory);
}

static z_stream *new_stream(void)
{
	z_stream *stream = xcalloc(1, sizeof(*stream));

	stream->zalloc = allocate;
	stream->zfree = release;
	return stream;
}

void packer_close(struct packer *packer)
{
	deflateEnd(packer->deflater);
	inflateEnd(packer->inflater);
	free(packer->deflater);
	free(packer->inflater);
}

static void pack(struct packer *packer, struct text *out, const void *bytes, size_t size,
		 int strategy)
{
	if (!packer->deflater) {
		packer->deflater = new_stream();
		deflateInit2(packer->deflater, Z_DEFAULT_COMPRESSION, Z_DEFLATED, RAW_DEFLATE,
			     MEMORY_LEVEL, strategy);
	}

	z_stream *stream = packer->deflater;
	unsigned char *packed = xrealloc(NULL, size);

	deflateReset(stream);
	stream->avail_in = 0;
	stream->next_out = packed;
	stream->avail_out = size;
	deflateParams(stream, Z_DEFAULT_COMPRESSION, strategy);
	stream->next_in = bytes;
	stream->avail_in = size;
	if (deflate(stream, Z_FINISH) == Z_STREAM_END && stream->avail_out)
		put_section(out, packed, size - stream->avail_out);
	else
		put_section(out, bytes, size);
	free(packed);
}

/* In noise, such as the low byte of a time, 1 pair in 256 is equal. Deflating it is a waste. */
static bool is_noise(const unsigned char *bytes, size_t size)
{
	size_t stride = size / NOISE_SAMPLE | 1, seen = 0;
	uint32_t counts[256] = { 0 };
	uint64_t equal_pairs = 0;

	for (size_t i = 0; i < size; i += stride, seen++)
		equal_pairs += counts[bytes[i]]++;
	return equal_pairs * 200 <= seen * (seen - 1) / 2;
}

static bool is_all_zero(const unsigned char *bytes, size_t size)
{
	return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void pack_plane(struct packer *packer, struct text *out, const void *bytes, size_t size)
{
	if (is_all_zero(bytes, size))
		put_number(out, 0);
	else if (is_noise(bytes, size))
		put_section(out, bytes, size);
	else
		pack(packer, out, bytes, size, Z_RLE);
}

static bool inflates(struct packer *packer, struct cursor packed, void *bytes, size_t size)
{
	if (!packer->inflater) {
		packer->inflater = new_stream();
		inflateInit2(packer->inflater, RAW_DEFLATE);
	}

	z_stream *stream = packer->inflater;

	inflateReset(stream);
	stream->next_in = packed.next;
	stream->avail_in = bytes_left(&packed);
	stream->next_out = bytes;
	stream->avail_out = size;
	return inflate(stream, Z_FINISH) == Z_STREAM_END && !stream->avail_out;
}

void unpack(struct packer *packer, struct cursor *in, void *bytes, size_t size)
{
	struct cursor packed = take_section(in);

	if (bytes_left(&packed) == size)
		memcpy(bytes, packed.next, size);
	else if (!bytes_left(&packed) || !expect(in, inflates(packer, packed, bytes, size)))
		memset(bytes, 0, size);
}

void pack_phrases(struct packer *packer, struct text *out, const struct text *phrases)
{
	put_number(out, phrases->length);
	pack(packer, out, text_string(phrases), phrases->length, Z_DEFAULT_STRATEGY);
}

void unpack_phrases(struct packer *packer, struct cursor *in, struct text *phrases, size_t limit)
{
	size_t size = take_at_most(in, limit);

	if (size >= phrases->capacity) {
		phrases->capacity = size + 1;
		phrases->bytes = xrealloc(phrases->bytes, phrases->capacity);
	}
	unpack(packer, in, phrases->bytes, size);
	phrases->bytes[size] = '\0';
	phrases->length = size;
}
