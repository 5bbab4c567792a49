#include "advice/card.h"

#include <math.h>

#include "advice/card_figure.h"
#include "advice/lookups.h"
#include "report/choice.h"
#include "util/number.h"

/* The figures of this kind of work, on the CPU or on a GPU. */
struct topic {
	enum tb_card_part part;
	bool on_gpu;
	const char *id, *title;
};

static const struct topic thread_counts[] = {
	{ TB_CARD_COMPUTE, false, "compute-threads", "Threads for compute" },
	{ TB_CARD_BANDWIDTH, false, "memory-threads", "Threads for memory-bound work" },
};
static const struct topic rates[] = {
	{ TB_CARD_COMPUTE, false, "gemm-rate", "GEMM rate (f32)" },
	{ TB_CARD_BANDWIDTH, false, "memory-bandwidth", "Memory bandwidth" },
	{ TB_CARD_COMPUTE, true, "gpu-gemm-rate", "GPU GEMM rate (f16)" },
	{ TB_CARD_BANDWIDTH, true, "gpu-memory-bandwidth", "GPU memory bandwidth" },
	{ TB_CARD_UPLOAD, true, "gpu-upload-bandwidth", "Copies to the GPU (pinned)" },
};
static const struct topic stream_counts[] = {
	{ TB_CARD_STREAMS, false, "cpu-streams", "Useful streams on the CPU" },
	{ TB_CARD_STREAMS, true, "gpu-streams", "Useful streams on the GPU" },
};

/* The largest work shows best what the machine can do, and one submitter what streams can. */
static bool is_better_source(const struct tb_row *row, const struct tb_row *other)
{
	if (row->axes.count != other->axes.count)
		return tb_is_plainer(row, other);
	if (row->traits.grain != other->traits.grain)
		return row->traits.grain > other->traits.grain;
	return tb_row_threads(row) < tb_row_threads(other);
}

/* NULL if there is none. */
static const struct tb_series *curve_for(const struct tb_series_list *curves,
					 const struct topic *topic)
{
	const struct tb_series *found = NULL;
	TB_EACH(curve, curves) {
		const struct tb_row *row = tb_series_first(curve);
		if (row->traits.card == topic->part && row->traits.on_gpu == topic->on_gpu &&
		    (!found || is_better_source(row, tb_series_first(found))))
			found = curve;
	}
	return found;
}

static void add_count(struct tb_card *card, const struct topic *topic,
		      const struct tb_series *curve, const char *axis)
{
	struct tb_choice choice = tb_choose(curve);
	if (choice.cannot_tell)
		return;
	struct tb_figure *figure =
		tb_add_figure(card, tb_strdup(topic->id), tb_strdup(topic->title));
	figure->value = tb_dict_number(&choice.row->axes, axis);
	figure->unit = tb_strdup(axis);
	figure->note = tb_choice_in_words(&choice, curve, axis);
	/* The threads go up to all that there are, but more streams might have paid. */
	if (tb_equal(axis, TB_STREAMS) && choice.row == tb_series_last(curve))
		tb_replace(&figure->note, tb_format("%s; no more were tried", figure->note));
	TB_EACH(row, &curve->rows)
		tb_strings_add(&figure->rows, (*row)->id);
}

static void add_counts(struct tb_card *card, const struct tb_report *report,
		       const struct topic *topics, size_t count, const char *axis)
{
	struct tb_series_list curves = tb_series_along(&report->results, axis);
	for (const struct topic *topic = topics; topic < topics + count; topic++) {
		const struct tb_series *curve = curve_for(&curves, topic);
		if (curve && curve->rows.count > 1)
			add_count(card, topic, curve, axis);
	}
	tb_series_list_free(&curves);
}

TB_NAMED_VECTOR(gpu_rows, const struct tb_row *);

static int fastest_first(const void *a, const void *b)
{
	const struct tb_row *x = *(const struct tb_row *const *)a;
	const struct tb_row *y = *(const struct tb_row *const *)b;
	int order = tb_compare_doubles(tb_median_ratio(y, x), 1);
	return order ? order : TB_ORDER(x, y);
}

static double device_of(const struct tb_row *row)
{
	return fmax(0, tb_dict_number(&row->axes, TB_DEVICE));
}

/* Returns the middle one of the GPUs that did that work, and names the slowest if it is behind. */
static const struct tb_row *typical_gpu(struct tb_text *note, const struct tb_report *report,
					const struct tb_row *like)
{
	struct gpu_rows rows = { 0 };
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && tb_same_but_for(row->id, like->id, TB_DEVICE))
			*TB_PUSH(&rows) = row;
	if (rows.count < 2) {
		free(rows.items);
		return like;
	}
	TB_SORT(&rows, fastest_first);
	const struct tb_row *middle = rows.items[(rows.count - 1) / 2];
	const struct tb_row *slowest = rows.items[rows.count - 1];
	tb_text_add(note, "the median of %zu GPUs", rows.count);
	if (tb_beats(middle, slowest, rows.count - 1))
		tb_text_add(note, " (GPU %g has %s of that)", device_of(slowest),
			    tb_show_share(tb_gain_of(slowest, middle).estimate).text);
	free(rows.items);
	return middle;
}

static void add_rate(struct tb_card *card, const struct tb_report *report,
		     const struct topic *topic, const struct tb_row *row)
{
	struct tb_figure *figure =
		tb_add_figure(card, tb_strdup(topic->id), tb_strdup(topic->title));
	struct tb_text note = { 0 };
	double threads = tb_row_threads(row);
	if (topic->on_gpu)
		row = typical_gpu(&note, report, row);
	else
		tb_text_add(&note, "on %g thread%s", threads, tb_plural(threads));
	double of_peak = tb_row_counter(row, TB_SHARE_OF_PEAK);
	tb_take_median(figure, row);
	if (!isnan(of_peak)) {
		tb_text_separate(&note, ", ");
		tb_text_add(&note, "%s of peak", tb_show_share(of_peak).text);
	}
	figure->note = note.data;
}

static void add_rates(struct tb_card *card, const struct tb_report *report, bool on_gpu)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	for (const struct topic *topic = rates; topic < rates + TB_COUNT(rates); topic++) {
		const struct tb_series *curve = curve_for(&curves, topic);
		if (curve && topic->on_gpu == on_gpu)
			add_rate(card, report, topic, tb_series_enough(curve));
	}
	tb_series_list_free(&curves);
}

/* NULL if there is none. */
static const struct tb_row *row_for(const struct tb_report *report, enum tb_card_part part,
				    enum tb_pairing pairing)
{
	const struct tb_row *found = NULL;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && row->traits.card == part &&
		    row->traits.pairing == pairing && tb_is_plainer(row, found))
			found = row;
	return found;
}

static void add_latencies(struct tb_card *card, const struct tb_report *report)
{
	static const struct {
		enum tb_pairing pairing;
		const char *id, *title;
	} distances[] = {
		{ TB_NO_PAIR, "memory-latency", "Memory latency" },
		{ TB_OTHER_NODE, "remote-memory-latency", "Memory latency, other node" },
	};
	for (size_t i = 0; i < TB_COUNT(distances); i++) {
		const struct tb_row *row =
			row_for(report, TB_CARD_MEMORY_LATENCY, distances[i].pairing);
		if (row)
			tb_take_median(tb_add_figure(card, tb_strdup(distances[i].id),
						     tb_strdup(distances[i].title)),
				       row);
	}
}

static void add_core_to_core(struct tb_card *card, const struct tb_report *report)
{
	static const char *const between[] = {
		[TB_SAME_CORE] = "same core",	     [TB_SAME_CACHE] = "shared cache",
		[TB_SAME_SOCKET] = "same socket",    [TB_OTHER_SOCKET] = "other socket",
		[TB_OTHER_KIND] = "other core kind",
	};
	for (enum tb_pairing pairing = TB_SAME_CORE; pairing < TB_COUNT(between); pairing++) {
		const struct tb_row *row = row_for(report, TB_CARD_CORE_TO_CORE, pairing);
		if (!row)
			continue;
		char *id = tb_format("core-to-core-%s",
				     tb_dict_text(&row->axes, row->traits.pairing_axis));
		tb_take_median(
			tb_add_figure(card, id, tb_format("Core to core, %s", between[pairing])),
			row);
	}
}

void tb_make_card(const struct tb_report *report, struct tb_card *card)
{
	add_counts(card, report, thread_counts, TB_COUNT(thread_counts), TB_THREADS);
	add_rates(card, report, false);
	add_latencies(card, report);
	tb_add_runtime_costs(card, report);
	add_core_to_core(card, report);
	add_rates(card, report, true);
	add_counts(card, report, stream_counts, TB_COUNT(stream_counts), TB_STREAMS);
}
