/*
 * A program whose struct has changed from release to release: build it with -DGROWTH=BYTES.
 *
 *	parcels COUNT [--linger]	sends parcels that weigh 1 to COUNT; then, for each line of
 *input
 */
#include <stdio.h>
#include <stdlib.h>

#ifndef GROWTH
#define GROWTH 0
#endif

struct parcel {
	char label[200 + GROWTH];
	long weight;
	unsigned int is_fragile : 1, priority : 3;
};

struct parcel lost = { .weight = 99 };

__attribute__((noipa)) long parcel_weight(const struct parcel *parcel)
{
	return parcel->weight;
}

__attribute__((noipa)) long parcel_send(struct parcel *parcel)
{
	return parcel_weight(parcel) + 1;
}

__attribute__((noipa)) long parcel_arrive(int stamp, struct parcel *parcel)
{
	return parcel_weight(parcel) + stamp;
}

int main(int count, char **arguments)
{
	do {
		for (long weight = 1; count > 1 && weight <= strtol(arguments[1], NULL, 10);
		     weight++) {
			struct parcel parcel = { .weight = weight, .priority = 5 };

			parcel_send(&parcel);
			parcel_arrive(GROWTH, &parcel);
		}
	} while (count > 2 && puts("sent") >= 0 && fflush(stdout) == 0 && getchar() != EOF);
	return 0;
}
