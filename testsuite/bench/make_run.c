/* make_run PREFIX FLIGHTS [same]: made-up recordings of both ends; `same` sends all to one block.
 */
#include <stdlib.h>

#include "testsuite/unit/traffic.h"

int main(int argc, char **argv)
{
	struct error error = { 0 };
	struct truth truth;

	if (argc < 3) {
		fail_usage(&error, "usage: make_run PREFIX FLIGHTS [same]");
		return error_report(&error);
	}

	struct arena *arena = arena_new();
	struct traffic traffic = usual_traffic(1, strtoull(argv[2], NULL, 10));

	traffic.depth = argc > 3 ? 1 : 32;
	traffic.identities = argc > 3 ? SAME_BLOCK : RANDOM_BLOCKS;
	traffic.write_share = argc > 3 ? 0 : 0.3;
	traffic.targets[0].drift_ppm = 150;

	bool ok = traffic_record(arena, &traffic, argv[1], &truth, &error);

	arena_free(arena);
	return ok ? 0 : error_report(&error);
}
