/*
 * make_traffic FLIGHTS DEPTH [HOSTS [OVERLAPPED_PERCENT]]: writes host0.ntr... and target0.ntr.
 * The target's clock is 1234 s ahead, and gains 300 us a second.
 */
#include <stdlib.h>

#include "testsuite/unit/traffic.h"

static size_t argument(int argc, char **argv, int position, size_t fallback)
{
	return position < argc ? strtoul(argv[position], NULL, 10) : fallback;
}

int main(int argc, char **argv)
{
	struct traffic traffic = usual_traffic(1, argument(argc, argv, 1, 1));
	struct arena *arena = arena_new();
	struct error error = { 0 };
	struct truth truth;

	traffic.depth = argument(argc, argv, 2, 1);
	traffic.host_count = argument(argc, argv, 3, 1);
	traffic.overlap_share = (double)argument(argc, argv, 4, 0) / 100;
	traffic.write_share = 0.3;
	traffic.jitter = 1;
	traffic.targets[0].drift_ppm = 300;

	bool ok = traffic_record(arena, &traffic, "", &truth, &error);

	arena_free(arena);
	return ok ? 0 : error_report(&error);
}
