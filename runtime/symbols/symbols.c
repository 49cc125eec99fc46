#include "runtime/symbols/symbols.h"

struct symbols *symbols_new(void)
{
	return NULL;
}
void symbols_free(struct symbols *symbols)
{
	(void)symbols;
}
bool symbols_watch(struct symbols *symbols, struct object *object, struct error *error)
{
	(void)symbols, (void)object, (void)error;
	return true;
}
int symbols_descriptor(const struct symbols *symbols)
{
	(void)symbols;
	return -1;
}
void symbols_catch_up(struct symbols *symbols)
{
	(void)symbols;
}
void symbols_expand(struct symbols *symbols, const char *string, struct text *out)
{
	(void)symbols;
	text_printf(out, "%s", string);
}
void symbols_settle_key(struct symbols *symbols, char *key, size_t room)
{
	(void)symbols, (void)key, (void)room;
}
