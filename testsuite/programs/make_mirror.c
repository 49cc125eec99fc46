/*
 * make_mirror FLIGHTS [GATEWAY_SAMPLE]: writes the recordings of a usual_mirror(), whose gateway
 * answers a tenth of the I/Os by itself, and whose slow replica stalls at every hundredth.
 */
#include <stdlib.h>

#include "testsuite/unit/mirror.h"

int main(int argc, char **argv)
{
	struct mirror mirror = usual_mirror(1, argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	struct arena *arena = arena_new();
	struct error error = { 0 };
	name_list paths = { 0 };

	mirror.local_share = 0.1;
	mirror.stall_every = 100;
	mirror.samples[1] = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

	bool ok = mirror_record(arena, &mirror, &paths, &error);

	if (!ok)
		fprintf(stderr, "make_mirror: %s\n", error.cause);
	arena_free(arena);
	return !ok;
}
