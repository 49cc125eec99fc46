#include "runtime/run/load/targets.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "runtime/bpf/blank_abi.h"
#include "runtime/run/load/attach.h"
#include "runtime/run/load/layout.h"

#define BENEATH_BPF "BPF itself depends on it"
#define READS_REGISTERS "a handler reads its registers"

/*
 * These run on the way into every BPF program, before anything guards against recursion, or while
 * one holds the lock of a ring buffer or a map. A probe there overflows the stack or deadlocks.
 */
static const char *const beneath_bpf[] = {
	"__bpf_prog_e*",    "__bpf_tramp_*",	  "bpf_prog_inc_misses_counter",
	"bpf_dispatcher_*", "migrate_*able",	  "preempt_count_*",
	"__rcu_read_*",	    "rcu_read_unlock_s*", "rcu_is_watching",
	"_raw_spin_*",	    "do_raw_spin_*",	  "*queued_spin_*",
	"pv_*hash",	    "pv_wait*",		  "kvm_wait",
	"kvm_kick_cpu",	    "*bpf_ringbuf_*",	  "*bpf_lru_*",
	"bpf_common_lru_*", "*pcpu_freelist_*",	  "htab_lru_map_delete_node",
};

/*
 * Handlers call these through their helpers. Fentry guards only against a program's own recursion,
 * so many probes among them would set each other off without end. One guard covers all kprobes.
 */
static const char *const called_by_bpf[] = {
	"*bpf_*",	   "*htab_*",	  "*array_map_*", "*stack_map_*", "*lookup_*elem_raw",
	"*_nofault*",	   "*ktime_get*", "*clock*",	  "read_tsc",	  "*fault*",
	"*fixup*",	   "*extable*",	  "*exception*",  "ex_handler_*", "*bad_area*",
	"*irq_work_*",	   "*callchain*", "*unwind*",	  "*stack*",	  "*text_address",
	"*module_address", "*pid*_ns*",	  "*random*",	  "mem[cms]*",	  "str*cpy*",
	"*preempt_*",	   "*rcu_*",
};

static bool is_among(const char *name, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

struct probe_target *targets_add(struct arena *arena, target_list *targets,
				 const struct manifest *manifest, int64_t site)
{
	const struct manifest_site *place = manifest->sites.items[site];
	struct probe_target *target = NULL;

	EACH (known, *targets)
		if (known->first->kind == place->kind && known->first->hz == place->hz &&
		    known->first->is_sampled == place->is_sampled &&
		    same(known->first->name, place->name) &&
		    (place->kind != SITE_KERNEL_STATEMENT ||
		     is_same_statement(known->first, place)) &&
		    same(known->first->owner, place->owner))
			target = known;
	if (!target) {
		target = NEW(arena, struct probe_target, place, .is_matched = true);
		PUSH(arena, *targets, target);
	}
	PUSH(arena, target->sites, site);
	target->is_matched &= place->is_matched;
	return target;
}

const char *target_mechanism(const struct probe_target *target)
{
	switch (target->first->kind) {
	case SITE_TRACEPOINT:
		return "tracepoint";
	case SITE_KERNEL_FUNCTION:
	case SITE_KERNEL_STATEMENT:
		return target->uses_kprobe ? "kprobe" : "fentry";
	case SITE_USER_FUNCTION:
	case SITE_RUNNING_FUNCTION:
		return "uprobe";
	case SITE_PROFILE:
	case SITE_COUNTER:
		return "perf_event";
	case SITE_RUNNING_MARK:
		return "usdt";
	case SITE_RING:
		return "ring";
	}
	return "";
}

static bool is_read_at(const struct manifest_layout *layout, int64_t site)
{
	return (layout->kind == LAYOUT_PARAMETER || layout->kind == LAYOUT_RETURN) &&
	       layout->site == site;
}

uint32_t site_words(const struct manifest *manifest, const struct ntap_layout *answers,
		    int64_t site)
{
	uint32_t words = 0;

	EACH (layout, manifest->layouts)
		if (is_read_at(layout, site) &&
		    (uint64_t)answers[layout_index].value < MAX_LISTED_ARGUMENTS)
			words |= 1U << answers[layout_index].value;
	return words;
}

/* Otherwise its place on the stack does not follow from a parameter's position. */
static bool takes_only_words(const struct kernel_signature *signature)
{
	for (uint32_t i = 0; i < signature->count; i++)
		if (btf__resolve_size(signature->btf, signature->parameters[i].type) > 8)
			return false;
	return true;
}

static void survey_reads(struct probe_target *target, struct arena *arena,
			 const struct kernel_signature *signature, const struct manifest *manifest,
			 const struct ntap_layout *answers)
{
	EACH (site, target->sites) {
		if (manifest->sites.items[site]->needs_registers)
			target->no_fentry = READS_REGISTERS;
		EACH (layout, manifest->layouts) {
			int64_t word = answers[layout_index].value;

			if (!is_read_at(layout, site))
				continue;
			if (layout->kind == LAYOUT_RETURN && word >= MAX_LISTED_ARGUMENTS)
				target->no_fentry = "it has too many parameters";
			if (layout->kind == LAYOUT_PARAMETER && word >= NTAP_NEAR_ARGUMENTS &&
			    !IS_ARM && !(layout->is_far && takes_only_words(signature)))
				target->no_kprobe = arena_printf(
					arena, "$%s is not in one of the first %d registers",
					layout->name, NTAP_NEAR_ARGUMENTS);
		}
	}
}

/* The whole function under another name, as f.part.0 and f.cold are not. */
static bool is_clone(const char *symbol)
{
	return strchr(symbol, '.') && !strstr(symbol, ".part") && !strstr(symbol, ".cold");
}

static void add_copies(struct probe_target *target, struct arena *arena,
		       const struct kallsym *symbols, bool wants_clones)
{
	for (const struct kallsym *each = symbols; each; each = each->next) {
		if (each->is_code && same(each->module, target->module) &&
		    (wants_clones ? is_clone(each->name) : same(each->name, target->first->name))) {
			target->symbol = arena_strdup(arena, each->name);
			PUSH(arena, target->addresses, (int64_t)each->address);
		}
	}
}

/* Before Linux 6.4 fentry takes the first symbol of the name, whatever the module. */
static void survey_symbols(struct probe_target *target, struct arena *arena,
			   const struct kallsym *symbols)
{
	const struct kallsym *first = symbols;

	while (first && !same(first->name, target->first->name))
		first = first->next;
	add_copies(target, arena, symbols, false);
	if (first && target->addresses.count) {
		if (target->addresses.count > 1 || !same(first->module, target->module))
			target->no_fentry = "another function has the same name";
	} else {
		add_copies(target, arena, symbols, true);
		target->no_fentry =
			target->symbol
				? arena_printf(arena, "the compiler reshaped it as %s",
					       target->symbol)
				: "its code is not in memory: it was inlined, or ran only at the start";
		if (!target->symbol)
			target->no_kprobe = target->no_fentry;
	}
	if (target->addresses.count > 1 && !target->addresses.items[0])
		target->no_kprobe = "kernel.kptr_restrict hides where its copies are";
}

static void survey_code(struct probe_target *target, struct arena *arena,
			struct running_kernel *kernel)
{
	const char *owner = target->first->owner, *name = target->first->name;
	struct error ignored;
	const struct kallsyms *symbols = running_symbols(kernel, &ignored);

	target->module = kernel_has_btf(kernel->types, owner, NULL) ? owner : KERNEL_PROPER;
	if (symbols && kallsyms_named(symbols, "_stext")) {
		survey_symbols(target, arena, kallsyms_named(symbols, name));
	} else { /* a container may mask the list */
		target->symbol = name;
		PUSH(arena, target->addresses, 0);
	}
}

bool kernel_has_fentry(struct running_kernel *kernel)
{
	struct error ignored;
	const struct kallsyms *symbols = running_symbols(kernel, &ignored);

	return !symbols || !kallsyms_named(symbols, "_stext") ||
	       kallsyms_named(symbols, "register_ftrace_direct");
}

/* Why fentry is out of the question for all of the module's functions; or NULL. */
static const char *module_lacks_fentry(struct running_kernel *kernel, const char *module)
{
	if (IS_ARM)
		return "32-bit ARM has none";
	if (!kernel_btf_is_supplied(kernel->types, module))
		return NULL;
	return kernel_btf_is_supplied(kernel->types, KERNEL_PROPER)
		       ? "this kernel has no BTF of its own"
		       : "the kernel does not have its module's BTF";
}

const char *code_objection(struct arena *arena, struct running_kernel *kernel,
			   const struct manifest_site *site, bool reads_parameters)
{
	struct probe_target target = { .first = site };

	survey_code(&target, arena, kernel);
	if (!target.symbol)
		return target.no_fentry;
	if (reads_parameters && !same(target.symbol, site->name))
		return arena_printf(arena, "%s, which may have moved its parameters and its result",
				    target.no_fentry);
	if (kernel_has_kprobes())
		return NULL;

	const char *no_fentry = module_lacks_fentry(kernel, target.module) ?: target.no_fentry;

	if (!no_fentry && site->needs_registers)
		no_fentry = READS_REGISTERS;
	if (!no_fentry && !kernel_has_fentry(kernel))
		no_fentry = "this kernel has none";
	return no_fentry
		       ? arena_printf(arena, "not by fentry (%s), nor by a kprobe (" NO_KPROBES ")",
				      no_fentry)
		       : NULL;
}

void target_survey(struct probe_target *target, struct arena *arena, struct running_kernel *kernel,
		   const struct manifest *manifest, const struct ntap_layout *answers)
{
	const char *name = target->first->name;
	struct kernel_signature signature = { 0 };

	kernel_borrow_signature(kernel->types, target->first->owner, name, false, &signature);
	survey_reads(target, arena, &signature, manifest, answers);
	survey_code(target, arena, kernel);
	target->btf_id = signature.id;
	target->no_fentry = module_lacks_fentry(kernel, target->module) ?: target->no_fentry;
	if (!same(target->module, KERNEL_PROPER))
		return;
	if (is_among(name, beneath_bpf, ARRAY_SIZE(beneath_bpf)))
		target->no_fentry = target->no_kprobe = BENEATH_BPF;
	else if (target->is_matched && is_among(name, called_by_bpf, ARRAY_SIZE(called_by_bpf)))
		target->no_fentry = "handlers may call it";
}

static int compare_addresses(const void *left, const void *right)
{
	return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of the statement's function and its namesakes, in order. */
static number_list addresses_of(struct arena *arena, const struct kallsym *symbols,
				const struct manifest_site *site)
{
	number_list addresses = { 0 };

	for (const struct kallsym *each = symbols; each; each = each->next)
		if (each->is_code && same(each->module, site->owner) &&
		    same(each->name, site->symbol))
			PUSH(arena, addresses, (int64_t)each->address);
	SORT(addresses, compare_addresses);
	return addresses;
}

void target_survey_statement(struct probe_target *target, struct arena *arena,
			     struct running_kernel *kernel)
{
	const struct manifest_site *site = target->first;
	const char *function = arena_strndup(arena, site->symbol, strcspn(site->symbol, "."));
	struct error ignored;
	const struct kallsyms *symbols = running_symbols(kernel, &ignored);
	number_list copies =
		addresses_of(arena, symbols ? kallsyms_named(symbols, function) : NULL, site);

	target->module = site->owner;
	target->symbol = site->symbol;
	target->no_fentry = "it hooks only entries and returns";
	if ((uint64_t)site->copy >= copies.count)
		target->no_kprobe =
			arena_printf(arena, RUNNING_KALLSYMS " does not list %s", site->symbol);
	else if (copies.count > 1 && !copies.items[0])
		target->no_kprobe = "kernel.kptr_restrict hides where its copies are";
	else if (same(site->owner, KERNEL_PROPER) &&
		 is_among(function, beneath_bpf, ARRAY_SIZE(beneath_bpf)))
		target->no_kprobe = BENEATH_BPF;
	else
		PUSH(arena, target->addresses, copies.items[site->copy]);
}
