/* The headers of runtime/bpf/, built into the program, so that it needs no file of theirs. */
#include "compiler/compile/headers.h"

#include "built_with.h"

#define EMBED(name)                                                                                \
	extern const char header_##name[] __attribute__((visibility("hidden")));                   \
	__asm__(".pushsection .rodata\n"                                                           \
		"header_" #name ": .incbin \"" TOP_SOURCE_DIRECTORY "/runtime/bpf/" #name ".h\"\n" \
		".byte 0\n"                                                                        \
		".popsection");
#define LIST_ENTRY(name) { "runtime/bpf/" #name ".h", header_##name },

EACH_BPF_HEADER(EMBED)

const struct clang_file bpf_headers[] = { EACH_BPF_HEADER(LIST_ENTRY) };
const size_t bpf_header_count = ARRAY_SIZE(bpf_headers);
