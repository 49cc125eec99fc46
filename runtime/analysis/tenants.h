/* The hosts that use each shared resource of a target, and what each finds ahead of it there. */
#pragma once

#include "runtime/analysis/claims.h"
#include "runtime/analysis/slowdown.h"
#include "runtime/base/hash_table.h"

enum {
	MOST_SEATS = 64 /* tenants of one resource */
};

/* What a tenant's flights have met of another's, or of their own. */
struct encounters {
	uint64_t count, ahead;	    /* so many found any, and so many in all */
	uint64_t behind_ns[CROWDS]; /* by the crowd that they found */
};

struct tenant {
	struct resource *resource;
	uint32_t seat; /* its place among the resource's */
	struct owner owner;
	report_field_list sharers; /* of its first flight */

	uint64_t count, stay_ns;
	struct encounters *met[MOST_SEATS]; /* by seat; NULL if it never has */
	TABLE(struct habit *) habits;
};

struct resource {
	const struct end *end; /* the first to use it */
	report_field_list names;
	TABLE(struct tenant *) tenants;

	struct occupant *occupants; /* in the order in which they will leave */
	size_t occupant_count, occupant_room;
	bool is_warm; /* a recorded flight has left, so those from before the recording have too */
};

/* A flight's time at its resource. */
struct tenant_stay {
	uint64_t from_ns, to_ns;
	struct tenant *tenant;
	struct habit *habit; /* NULL if its time says nothing of the resource */
};

/* One with only its arena is empty. */
struct tenancy {
	struct arena *arena;
	TABLE(struct resource *) resources;
	size_t tenant_count, habit_count;
	uint64_t uncounted; /* flights for which there was no room */
};

/* Sets whose stay it is, unless there is no room for them. */
bool tenancy_place(struct tenancy *tenancy, const struct end *end, const struct flight *flight,
		   struct owner owner, struct tenant_stay *stay);

/* Takes stays in the order in which they begin. One that is not `counted` is only in the way. */
void tenancy_admit(struct tenancy *tenancy, const struct tenant_stay *stay, bool is_counted);
