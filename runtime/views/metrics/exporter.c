#include "runtime/views/metrics/exporter.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/thread.h"
#include "runtime/report/units.h"
#include "runtime/views/metrics/exposition.h"
#include "runtime/views/metrics/server.h"

enum {
	MAX_SERIES = 500000,
	PATIENCE_SECONDS = 5,
};

struct answer {
	struct arena *arena; /* NULL for none */
	const struct report *report;
};

struct exporter {
	struct arena *arena;
	struct address address;
	int listener;
	int question; /* an eventfd */
	struct server *server;
	bool is_announced;

	pthread_mutex_t lock; /* over what follows */
	pthread_cond_t changed;
	struct exposition *exposition;
	struct answer answer;
	struct text interim; /* the page between two runs; empty at other times */
	bool is_stopping;
};

/* A page can have `fixed` series, and `per_group` more for each of --max-groups. */
struct page_size {
	size_t fixed, per_group;
};

static struct page_size page_size_of(const struct manifest *manifest)
{
	struct page_size size = { 0 };

	EACH (profile, manifest->profiles) {
		size_t series = exposition_series_per_group(
			pipeline_rows(manifest->pipelines.items[profile->pipeline]));

		size.fixed += series; /* its only group, or `other` */
		size.per_group += profile->by.count ? series : 0;
	}
	return size;
}

static size_t groups_that_fit(struct page_size size)
{
	return size.per_group ? (MAX_SERIES - size.fixed) / size.per_group : SIZE_MAX;
}

static bool check_series(struct page_size size, size_t max_groups, struct error *error)
{
	if (max_groups <= groups_that_fit(size))
		return true;

	struct arena *arena = arena_new();

	fail(error, "with --max-groups %zu, --listen could serve %s series, and the limit is %s",
	     max_groups, units_count(arena, size.fixed + size.per_group * max_groups),
	     units_count(arena, MAX_SERIES));
	arena_free(arena);
	return with_help(error, "lower --max-groups to %zu or less", groups_that_fit(size));
}

/* As many again may have gone into `other`, and keep their series. */
static size_t groups_to_keep(struct page_size size, size_t max_groups)
{
	return 2 * max_groups < groups_that_fit(size) ? 2 * max_groups : groups_that_fit(size);
}

struct exporter *exporter_new(const struct manifest *manifest, struct address listen,
			      int64_t max_groups, name_list loss_kinds, struct error *error)
{
	struct page_size size = page_size_of(manifest);

	if (!check_series(size, max_groups, error))
		return NULL;

	struct arena *arena = arena_new();
	struct exporter *exporter =
		NEW(arena, struct exporter, arena, listen,
		    .exposition = exposition_new(loss_kinds, groups_to_keep(size, max_groups)),
		    .question = -1, .lock = PTHREAD_MUTEX_INITIALIZER,
		    .changed = PTHREAD_COND_INITIALIZER);

	exporter->listener = address_listen(&exporter->address, error);
	if (exporter->listener >= 0)
		return exporter;
	exporter_free(exporter);
	return NULL;
}

void exporter_free(struct exporter *exporter)
{
	if (!exporter)
		return;
	exporter_stop(exporter);
	if (exporter->question >= 0)
		close(exporter->question);
	exposition_free(exporter->exposition);
	arena_free(exporter->answer.arena);
	text_free(&exporter->interim);
	arena_free(exporter->arena);
}

/* Call it with the lock held. */
static void replace_answer(struct exporter *exporter, struct answer answer)
{
	arena_free(exporter->answer.arena);
	exporter->answer = answer;
}

/* Call it with the lock held. */
static void ask(struct exporter *exporter)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	replace_answer(exporter, (struct answer){ 0 }); /* one that came too late is stale */
	eventfd_write(exporter->question, 1);
	while (!exporter->answer.arena && !exporter->interim.length && !exporter->is_stopping)
		if (pthread_cond_clockwait(&exporter->changed, &exporter->lock, CLOCK_MONOTONIC,
					   &deadline) != 0)
			break;
}

static bool write_page(void *context, struct text *page)
{
	struct exporter *exporter = context;

	pthread_mutex_lock(&exporter->lock);
	ask(exporter);

	bool has_page = exporter->interim.length || exporter->answer.arena;

	if (exporter->interim.length)
		text_add(page, exporter->interim.bytes, exporter->interim.length);
	else if (has_page)
		exposition_write(exporter->exposition, page, exporter->answer.report);
	replace_answer(exporter, (struct answer){ 0 });
	pthread_mutex_unlock(&exporter->lock);
	return has_page;
}

static void resume(struct exporter *exporter)
{
	pthread_mutex_lock(&exporter->lock);
	text_free(&exporter->interim);
	pthread_mutex_unlock(&exporter->lock);
}

bool exporter_start(struct exporter *exporter, struct error *error)
{
	if (!exporter)
		return true;
	if (exporter->server) {
		resume(exporter);
		return true;
	}
	exporter->question = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (exporter->question < 0)
		return fail(error, "cannot start the HTTP server: %m");
	exporter->server = server_start(exporter->listener, write_page, exporter, error);
	return exporter->server != NULL;
}

void exporter_announce(struct exporter *exporter)
{
	if (!exporter || exporter->is_announced)
		return;
	exporter->is_announced = true;
	notice("serving http://%s/metrics%s", address_text(exporter->arena, &exporter->address),
	       address_is_loopback(&exporter->address)
		       ? ""
		       : " to whoever can reach it, with no password");
}

void exporter_stop(struct exporter *exporter)
{
	if (!exporter || exporter->listener < 0)
		return;
	pthread_mutex_lock(&exporter->lock);
	exporter->is_stopping = true;
	pthread_cond_signal(&exporter->changed);
	pthread_mutex_unlock(&exporter->lock);
	server_stop(exporter->server);
	close(exporter->listener);
	exporter->server = NULL;
	exporter->listener = -1;
}

int exporter_descriptor(const struct exporter *exporter)
{
	return exporter ? exporter->question : -1;
}

bool exporter_is_asking(struct exporter *exporter)
{
	eventfd_t count;

	return exporter && eventfd_read(exporter->question, &count) == 0;
}

void exporter_answer(struct exporter *exporter, struct arena *arena, const struct report *report)
{
	pthread_mutex_lock(&exporter->lock);
	replace_answer(exporter, (struct answer){ arena, report });
	pthread_cond_signal(&exporter->changed);
	pthread_mutex_unlock(&exporter->lock);
}

void exporter_hand_over(struct exporter *exporter, const struct report *report)
{
	pthread_mutex_lock(&exporter->lock);
	replace_answer(exporter, (struct answer){ 0 });
	text_clear(&exporter->interim);
	exposition_write(exporter->exposition, &exporter->interim, report);
	exposition_begin_anew(exporter->exposition);
	pthread_cond_signal(&exporter->changed);
	pthread_mutex_unlock(&exporter->lock);
}
