#include "runtime/vm/output.h"

#include "runtime/vm/format.h"

bool output_fail(struct output *output, int64_t place, const char *message)
{
	const struct manifest *manifest = output->manifest;

	if (output->error.cause[0])
		return false;
	if (place < 0 || (size_t)place >= manifest->places.count)
		return fail(&output->error, "%s", message[0] ? message : "the script failed");
	return fail(&output->error, "%s (at %s)", message, manifest->places.items[place]->position);
}

void output_print(struct output *output, const struct manifest_format *format,
		  const uint64_t *arguments, int64_t place)
{
	text_clear(&output->line);
	format_apply(format, arguments, &output->line);
	switch (format->channel) {
	case CHANNEL_OUTPUT:
		fwrite(output->line.bytes, 1, output->line.length, output->file);
		break;
	case CHANNEL_WARNING:
		notice("warning: %s", output->line.bytes);
		break;
	case CHANNEL_ERROR:
		output_fail(output, place, output->line.bytes);
		break;
	case CHANNEL_STRING:
	case CHANNEL_COMMAND:
		break;
	}
}
