/* A watch's stacks for other viewers: as flamegraph.pl folds them, and as speedscope stores them.
 */
#include "render/formats.h"
#include "report/profile.h"
#include "util/index.h"
#include "util/json.h"
#include "util/unicode.h"

static const char *const kinds[] = { "running", "waiting" };

bool tb_renders_stacks(tb_render_fn *render)
{
	return render == tb_render_folded || render == tb_render_speedscope;
}

/* The format has no way to quote its separator. */
static void add_folded_frame(struct tb_text *out, const char *name)
{
	char *plain = tb_printable(name);
	for (char *at = strchr(plain, ';'); at; at = strchr(at, ';'))
		*at = ':';
	tb_text_add(out, ";%s", plain);
	free(plain);
}

char *tb_render_folded(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	const struct tb_profile *profile = &report->watch.profile;
	struct tb_text out = { 0 };
	TB_EACH(stack, &profile->stacks) {
		tb_text_add(&out, "%s", kinds[stack->waiting]);
		for (size_t depth = 0; depth < stack->frames.count; depth++)
			add_folded_frame(&out, tb_profile_frame(profile, stack, depth));
		tb_text_add(&out, " %.0f\n", 1e6 * tb_profile_seconds(stack, stack->waiting));
	}
	return tb_text_take(&out);
}

static void add_sampled(cJSON *into, const struct tb_profile *profile, bool waiting,
			struct tb_index *names)
{
	cJSON *samples = cJSON_CreateArray(), *weights = cJSON_CreateArray();
	double total = 0;
	TB_EACH(stack, &profile->stacks) {
		double seconds = tb_profile_seconds(stack, waiting);
		if (seconds == 0)
			continue;
		cJSON *sample = cJSON_CreateArray();
		for (size_t depth = 0; depth < stack->frames.count; depth++) {
			size_t number =
				tb_index_add(names, tb_profile_frame(profile, stack, depth));
			cJSON_AddItemToArray(sample, cJSON_CreateNumber((double)number));
		}
		cJSON_AddItemToArray(samples, sample);
		cJSON_AddItemToArray(weights, cJSON_CreateNumber(seconds));
		total += seconds;
	}
	tb_json_set_text(into, "type", "sampled");
	tb_json_set_text(into, "name", kinds[waiting]);
	tb_json_set_text(into, "unit", "seconds");
	tb_json_set_number(into, "startValue", 0);
	tb_json_set_number(into, "endValue", total);
	tb_json_set(into, "samples", samples);
	tb_json_set(into, "weights", weights);
}

char *tb_render_speedscope(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct tb_index names = { 0 };
	cJSON *file = cJSON_CreateObject();
	tb_json_set_text(file, "$schema", "https://www.speedscope.app/file-format-schema.json");
	tb_json_set_text(file, "exporter", "tbench");
	cJSON *profiles = tb_json_set(file, "profiles", cJSON_CreateArray());
	add_sampled(tb_json_push_object(profiles), &report->watch.profile, false, &names);
	add_sampled(tb_json_push_object(profiles), &report->watch.profile, true, &names);
	cJSON *shared = tb_json_set(file, "shared", cJSON_CreateObject());
	cJSON *frames = tb_json_set(shared, "frames", cJSON_CreateArray());
	TB_EACH(name, &names.keys)
		tb_json_set_text(tb_json_push_object(frames), "name", *name);
	tb_index_free(&names);
	return tb_json_print_and_free(file);
}
