#include "runtime/bundle/seal.h"

#include <elf.h>
#include <endian.h>
#include <zlib.h>

struct seal {
	char magic[8];
	uint32_t crc32;
};

static struct seal seal_of(const char *bytes, size_t size)
{
	return (struct seal){ "\nntapcrc",
			      htole32(crc32_z(0, (const unsigned char *)bytes, size)) };
}

void seal_add(struct text *object)
{
	struct seal seal = seal_of(object->bytes, object->length);

	text_add(object, &seal, sizeof(seal));
}

enum seal_state seal_check(const char *bytes, size_t *size)
{
	Elf64_Ehdr header;

	if (*size < sizeof(header))
		return SEAL_ABSENT;
	memcpy(&header, bytes, sizeof(header));

	/* clang ends an object with its table of sections. */
	size_t end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);

	if (end > *size - sizeof(struct seal))
		return SEAL_ABSENT;

	struct seal expected = seal_of(bytes, end);

	if (memcmp(bytes + end, expected.magic, sizeof(expected.magic)) != 0)
		return SEAL_ABSENT;
	*size = end;
	return memcmp(bytes + end, &expected, sizeof(expected)) == 0 ? SEAL_INTACT : SEAL_BROKEN;
}
