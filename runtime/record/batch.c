#include "runtime/record/batch.h"

#include <stdlib.h>

void batch_free(struct batch *batch)
{
	for (size_t i = 0; batch && i < NTAP_MAX_FIELDS; i++) {
		if (batch->dictionaries[i])
			text_free(&batch->dictionaries[i]->texts);
		free(batch->dictionaries[i]);
	}
	free(batch);
}

struct dictionary *batch_dictionary(struct batch *batch, size_t field)
{
	if (!batch->dictionaries[field])
		batch->dictionaries[field] = xcalloc(1, sizeof(struct dictionary));
	return batch->dictionaries[field];
}
