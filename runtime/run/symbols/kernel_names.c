#include "runtime/run/symbols/kernel_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"

/* Reading is slow, so an unknown address prompts it only this often. */
#define REREAD_NS (10 * NS_PER_SECOND)

/* Told apart by their addresses. %pS gives BPF programs no module, so they read as the kernel's. */
static const char kernel[] = "kernel", bpf[] = "kernel";

/* A 32-bit kernel may be built to begin at any gigabyte, with its modules just below. */
static bool is_kernel_address(uint64_t address)
{
	return sizeof(void *) == 4 ? address >= 0x3f000000 : address >> 63;
}

static const char *module_named(struct symbol_table *table, const char *name)
{
	const char *previous = table->count ? table->symbols[table->count - 1].module : NULL;

	if (!name || !previous)
		return kernel;
	if (same(name, "bpf"))
		return bpf;
	return same(name, previous) ? previous : arena_strdup(table->names, name);
}

/* "ADDRESS TYPE NAME", and perhaps "\t[MODULE]". */
static void add_line(struct symbol_table *table, char *line)
{
	uint64_t address = strtoull(line, &line, 16);
	const char *type = strtok_r(line, " ", &line), *name = strtok_r(NULL, "\t\n", &line);
	const char *module = strtok_r(NULL, "[]\n", &line);

	if (!type || !name || !is_kernel_address(address) || name[0] == '$' ||
	    (module && !strncmp(module, "__builtin__", strlen("__builtin__"))))
		return;
	symbol_table_add(table, (struct symbol){ .start = address,
						 .name = name,
						 .module = module_named(table, module),
						 .rank = table->count,
						 .is_code = strchr("tTwW", type[0]) });
}

/*
 * A symbol ends where the next begins. The file does not say where the last of a module's code or
 * data ends, but these take whole pages.
 */
static uint64_t size_of(const struct symbol *symbol, const struct symbol *next)
{
	uint64_t page = getpagesize(), rest_of_page = page - symbol->start % page;
	uint64_t gap = next ? next->start - symbol->start : rest_of_page;
	bool goes_on = next && next->module == symbol->module;

	if (symbol->module == kernel)
		return goes_on ? gap : 0;
	if (goes_on && (next->is_code == symbol->is_code || gap < 4 * page))
		return gap;
	return gap < rest_of_page ? gap : rest_of_page;
}

static void read_symbols(struct kernel_names *names)
{
	struct symbol_table *table = &names->table;
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024];

	symbol_table_free(table);
	while (file && fgets(line, sizeof(line), file))
		add_line(table, line);
	if (file)
		fclose(file);
	symbol_table_sort(table);
	for (size_t i = 0; i < table->count; i++)
		table->symbols[i].size = size_of(
			&table->symbols[i], i + 1 < table->count ? &table->symbols[i + 1] : NULL);
	names->read_ns = monotonic_ns();
	names->is_hidden = !table->count;
	if (names->is_hidden)
		notice("warning: kernel addresses have no names, as /proc/kallsyms hides them. Run as root, with kernel.kptr_restrict below 2.");
}

const struct symbol *kernel_names_find(struct kernel_names *names, uint64_t address)
{
	const struct symbol *symbol = symbol_table_find(&names->table, address);

	if (symbol || names->is_hidden || !is_kernel_address(address) ||
	    (names->read_ns && monotonic_ns() - names->read_ns < REREAD_NS))
		return symbol;
	read_symbols(names); /* for the first time, or for a module that has been loaded since */
	return symbol_table_find(&names->table, address);
}

void kernel_names_free(struct kernel_names *names)
{
	symbol_table_free(&names->table);
}
