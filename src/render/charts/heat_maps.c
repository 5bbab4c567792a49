/* A table of threads by streams for each kind of work, shaded by how near each is to the best. */
#include <math.h>

#include "render/charts/charts.h"
#include "render/escape.h"
#include "report/id.h"
#include "report/series.h"
#include "util/index.h"
#include "util/number.h"

/* Text stays readable on the darkest cell. */
static const double FULL_OPACITY = 0.55;

/* One work's series along the streams, one for each count of threads. */
TB_NAMED_VECTOR(map, const struct tb_series *);

static double streams_of(const struct tb_row *row)
{
	return tb_dict_number(&row->axes, TB_STREAMS);
}

static const struct tb_row *best_of(const struct map *map)
{
	const struct tb_row *best = tb_series_best(map->items[0]);
	TB_EACH(line, map)
		if (tb_median_ratio(tb_series_best(*line), best) > 1)
			best = tb_series_best(*line);
	return best;
}

static double share_at(const struct tb_series *line, double streams, const struct tb_row *best)
{
	TB_EACH(row, &line->rows)
		if (streams_of(*row) == streams)
			return tb_median_ratio(*row, best);
	return NAN;
}

static void add_map(struct tb_text *out, const char *id, const struct map *map)
{
	const struct tb_row *best = best_of(map);
	const struct tb_series *headings = map->items[0];
	char *typed = best->title ? tb_strdup(best->title) : tb_id_as_typed(id);
	tb_add_markup(out, "<figure><figcaption>{}: 100% is <b>{}", typed,
		      tb_show_quantity(tb_row_median(best), best->unit).text);
	free(typed);
	tb_text_add(out,
		    "</b></figcaption><div class=\"wide\"><table class=\"heat\"><tr><th>streams");
	TB_EACH(heading, &headings->rows)
		tb_text_add(out, "<th class=\"right\">%g", streams_of(*heading));
	TB_EACH(line, map) {
		double threads = fmax(1, tb_row_threads(tb_series_first(*line)));
		tb_text_add(out, "<tr><th>%g&nbsp;thread%s", threads, tb_plural(threads));
		TB_EACH(heading, &headings->rows) {
			double share = share_at(*line, streams_of(*heading), best);
			tb_text_add(out, "<td style=\"background:rgba(60,140,230,%.2f)\">%s",
				    FULL_OPACITY * fmax(share, 0), tb_show_share(share).text);
		}
	}
	tb_text_add(out, "</table></div></figure>\n");
}

void tb_chart_heat_maps(struct tb_text *out, const struct tb_report *report)
{
	struct tb_series_list lines = tb_series_along(&report->results, TB_STREAMS);
	TB_VECTOR(struct map) maps = { 0 };
	struct tb_index works = { 0 };
	TB_EACH(line, &lines) {
		if (line->rows.count < 2)
			continue;
		size_t number = tb_index_take(&works, tb_id_without(line->id, TB_THREADS));
		struct map *map = number < maps.count ? &maps.items[number] : TB_PUSH(&maps);
		*TB_PUSH(map) = line;
	}
	if (maps.count) {
		tb_text_add(out, "<h2>Threads × streams</h2><div class=\"grid\">\n");
		for (size_t i = 0; i < maps.count && i < TB_MOST_FIGURES; i++)
			add_map(out, works.keys.items[i], &maps.items[i]);
		tb_text_add(out, "</div>\n");
	}
	TB_EACH(map, &maps)
		free(map->items);
	free(maps.items);
	tb_index_free(&works);
	tb_series_list_free(&lines);
}
