#include "runtime/report/episodes.h"

enum {
	ENTRY_BYTES = 128 /* about what a table and a history take, besides the text */
};

static void append(struct episode_subject *subject, const char *text, size_t most)
{
	char *end = mempcpy(subject->text + subject->length, text, strnlen(text, most));

	*end = '\0';
	subject->length = end - subject->text;
}

void subject_begin(struct episode_subject *subject, const char *cause)
{
	subject->length = 0;
	append(subject, cause, NTAP_STRING_BYTES);
}

void subject_add(struct episode_subject *subject, int64_t width, union flight_value key)
{
	subject->text[subject->length++] = '\n';
	if (width)
		append(subject, key.text, width * 8);
	else
		append(subject, SIGNED_DIGITS(key.number == NTAP_UNKNOWN ? 0 : key.number),
		       DIGITS_ROOM);
}

size_t history_spell_after(const struct history *history, uint64_t ns)
{
	size_t low = 0;

	for (size_t high = history->spells.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (history->spells.items[middle].to_ns <= ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void absorb(struct spell *spell, const struct spell *other)
{
	spell->from_ns = other->from_ns < spell->from_ns ? other->from_ns : spell->from_ns;
	spell->to_ns = other->to_ns > spell->to_ns ? other->to_ns : spell->to_ns;
	spell->known_ns = other->known_ns < spell->known_ns ? other->known_ns : spell->known_ns;
	if (other->longest_ns > spell->longest_ns) {
		spell->longest_ns = other->longest_ns;
		spell->evidence = other->evidence;
	}
}

/* Most come in order, so there is seldom anything to move. */
static void add_spell(struct episodes *episodes, struct history *history, struct spell spell)
{
	size_t first = history_spell_after(history, spell.from_ns), end = first;
	size_t count = history->spells.count;

	for (; end < count && history->spells.items[end].from_ns < spell.to_ns; end++)
		absorb(&spell, &history->spells.items[end]);
	if (end == first) {
		PUSH(episodes->arena, history->spells, spell);
		episodes->bytes += count & (count - 1) ? 0 : (2 * count + 1) * sizeof(spell);
	}

	struct spell *spells = history->spells.items;

	memmove(spells + first + 1, spells + end, (count - end) * sizeof(spell));
	spells[first] = spell;
	history->spells.count = first + 1 + count - end;
}

static const char *keep_text(struct episodes *episodes, const char *text)
{
	const char *kept = TABLE_GET(episodes->texts, text_key(text));

	if (kept)
		return kept;
	kept = arena_strdup(episodes->arena, text);
	*TABLE_PUT(episodes->arena, episodes->texts, text_key(kept)) = kept;
	episodes->bytes += ENTRY_BYTES + strlen(text);
	return kept;
}

static struct history *history_for(struct episodes *episodes, const char *subject)
{
	episodes->arena = episodes->arena ?: arena_new();
	subject = keep_text(episodes, subject);

	struct history **history =
		TABLE_PUT(episodes->arena, episodes->histories, text_key(subject));

	*history = *history ?: NEW(episodes->arena, struct history, .subject = subject);
	return *history;
}

static void keep_spell(struct episodes *episodes, const char *subject, struct spell spell)
{
	struct history *history = history_for(episodes, subject);

	spell.evidence = keep_text(episodes, spell.evidence);
	episodes->open -= history->open.to_ns != 0;
	history->open = (struct spell){ 0 };
	if (spell.to_ns == UINT64_MAX) {
		history->open = spell;
		episodes->open++;
	} else if (spell.from_ns < spell.to_ns) {
		add_spell(episodes, history, spell);
		add_spell(episodes, &episodes->any, spell);
	}
}

static void forget_before(struct episodes *episodes, uint64_t before_ns)
{
	struct episodes kept = { episodes->budget_bytes, .latest_ns = episodes->latest_ns,
				 .forgotten_before_ns = before_ns };

	EACH (history, episodes->histories) {
		EACH (spell, history->spells)
			if (spell.to_ns > before_ns)
				keep_spell(&kept, history->subject, spell);
		if (history->open.to_ns && before_ns < kept.latest_ns)
			keep_spell(&kept, history->subject, history->open);
	}
	episodes_free(episodes);
	*episodes = kept;
}

/* Those that are open go last of all. */
static void make_room(struct episodes *episodes)
{
	while (episodes->bytes > episodes->budget_bytes / 2) {
		uint64_t first_ns = episodes->any.spells.count
					    ? episodes->any.spells.items[0].from_ns
					    : episodes->latest_ns;

		if (first_ns < episodes->forgotten_before_ns)
			first_ns = episodes->forgotten_before_ns;
		forget_before(episodes, episodes->latest_ns - (episodes->latest_ns - first_ns) / 2);
	}
}

void episodes_add(struct episodes *episodes, const struct episode *episode)
{
	const struct history *history = TABLE_GET(episodes->histories, text_key(episode->subject));
	uint64_t from_ns = episode->from_ns, opened_ns = history ? history->open.from_ns : 0;

	if (opened_ns && (!from_ns || opened_ns < from_ns))
		from_ns = opened_ns;
	if (!from_ns)
		return;

	uint64_t to_ns = episode->to_ns ?: UINT64_MAX, last_ns = episode->to_ns ?: from_ns;

	keep_spell(episodes, episode->subject,
		   (struct spell){ from_ns, to_ns, opened_ns ? from_ns : last_ns, to_ns - from_ns,
				   episode->evidence });
	if (last_ns > episodes->latest_ns)
		episodes->latest_ns = last_ns;
	if (episodes->bytes > episodes->budget_bytes)
		make_room(episodes);
}

void episodes_free(struct episodes *episodes)
{
	arena_free(episodes->arena);
}

bool episodes_may_touch(const struct episodes *episodes, uint64_t from_ns, uint64_t to_ns)
{
	const struct history *any = &episodes->any;
	size_t place = history_spell_after(any, from_ns);

	return episodes->open ||
	       (place < any->spells.count && any->spells.items[place].from_ns < to_ns);
}

const struct history *episodes_of(const struct episodes *episodes,
				  const struct episode_subject *subject)
{
	return TABLE_GET(episodes->histories, bytes_key(subject->text, subject->length));
}

void episodes_retell(const struct episodes *episodes, uint64_t since_ns,
		     void (*hear)(void *context, const struct episode *episode), void *context)
{
	EACH (history, episodes->histories) {
		const struct spell *open = &history->open;

		for (size_t i = history_spell_after(history, since_ns); i < history->spells.count;
		     i++) {
			const struct spell *spell = &history->spells.items[i];
			struct episode episode = {
				history->subject, spell->evidence, spell->from_ns,
				spell->known_ns > spell->from_ns ? spell->known_ns : 0
			};

			if (spell->known_ns < spell->to_ns)
				hear(context, &episode);
			episode.to_ns = spell->to_ns;
			hear(context, &episode);
		}
		if (open->to_ns)
			hear(context, &(struct episode){ history->subject, open->evidence,
							 open->from_ns, 0 });
	}
}
