/* The variables of user programs, as reads of registers and memory. */
#include "compiler/elaborate/access.h"
#include "compiler/types/registers.h"

bool resolve_user_context(const struct access *access, const struct ir_site *site)
{
	struct user_variable variable;
	struct error error = { 0 };

	if (site->place->is_return)
		return become_word(access, user_site_return_type(site->user) ?: &long_type,
				   MAKE((IR_ARGUMENT, .number = RETURN_VALUE_WORD)));
	if (!user_site_variable(site->user, access->node->text, &variable, &error)) {
		const char *nearest =
			nearest_name(access->node->text, user_site_variable_names(site->user));

		if (nearest)
			with_help(&error, "did you mean '$%s'?", nearest);
		return refuse(access, error.help, "%s", error.cause);
	}
	if (variable.place == PLACE_CONSTANT)
		return become_word(access, variable.type, NUMBER(variable.offset));
	if (register_word(variable.dwarf_register) < 0)
		return refuse(access, "", "$%s is in a register that BPF cannot read",
			      access->node->text);

	struct ir_node *value =
		MAKE((IR_ARGUMENT, .number = register_word(variable.dwarf_register)));

	if (variable.offset)
		value = SUM(value, NUMBER(variable.offset));
	return variable.place == PLACE_MEMORY ? become_stored(access, variable.type, value)
					      : become_word(access, variable.type, value);
}

bool resolve_user_member(const struct access *access, const struct user_member *member)
{
	struct ir_node *address = SUM(child(access->node, 0), NUMBER(member->bit_offset / 8));
	unsigned int low_bit = member->bit_offset % 8, bytes = (low_bit + member->bit_size + 7) / 8;

	if (!member->bit_size || access->node->wants_address)
		return become_stored(access, member->type, address);
	if (bytes > 8)
		return refuse(access, "", "this bit-field spans more than 8 bytes");
	return become(access, &long_type,
		      MAKE((IR_EXTRACT, .number = member->bit_size, .low_bit = low_bit,
			    .is_signed = member->type->is_signed),
			   read_bytes(access, address, bytes)));
}

bool resolve_user_global(const struct access *access, const struct ir_site *site)
{
	return refuse(access, "", "%s has no such global", site->place->owner);
}

name_list user_parameter_names(const struct ir_site *site)
{
	return user_site_variable_names(site->user);
}

name_list user_local_names(const struct ir_site *site)
{
	(void)site;
	return (name_list){ 0 };
}

struct ir_node *user_frame_address(struct elaborator *elaborator, const struct ir_site *site,
				   struct span span)
{
	const struct access *access =
		&(struct access){ elaborator, .node = &(struct ir_node){ .span = span } };
	struct user_variable frame;

	if (site->place->is_return)
		return MAKE((IR_ARGUMENT, .number = STACK_POINTER_WORD));
	if (!user_site_frame(site->user, &frame))
		return NULL;
	return SUM(MAKE((IR_ARGUMENT, .number = register_word(frame.dwarf_register))),
		   NUMBER(frame.offset));
}
