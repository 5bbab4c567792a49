#include "report/choice.h"

#include <math.h>

#include "util/number.h"

/* A choice is sure when the intervals leave no larger count a gain of this size. */
static const double LARGE_GAIN = 1.15;

struct chooser {
	const struct tb_row *const *rows;
	size_t count;
	double margin;
};

static bool beats(const struct chooser *chooser, size_t at, size_t other, size_t rivals)
{
	return tb_judge_gain(chooser->rows[at], chooser->rows[other], chooser->margin, rivals)
		       .decision == TB_BETTER;
}

/* Moves up to the first larger count that beats the present one, for as long as there is one. */
static size_t climb(const struct chooser *chooser)
{
	size_t at = 0;
	for (size_t next = 1; next < chooser->count; next++)
		if (beats(chooser, next, at, chooser->count - 1 - at) && beats(chooser, next, 0, 1))
			at = next;
	return at;
}

/* The climb may have passed a count that is as good as the one that it ended on. */
static size_t first_as_good(const struct chooser *chooser, size_t top)
{
	for (size_t at = 1; at < top; at++)
		if (!beats(chooser, top, at, 1) && beats(chooser, at, 0, 1))
			return at;
	return top;
}

struct tb_choice tb_choose_by(const struct tb_series *curve, double margin)
{
	struct chooser chooser = { curve->rows.items, curve->rows.count, margin };
	size_t at = first_as_good(&chooser, climb(&chooser));
	struct tb_choice choice = { .row = curve->rows.items[at],
				    .is_sure = at == 0 || beats(&chooser, at, at - 1, 1) };
	double rivals_gain = 1 + margin;
	for (size_t next = at + 1; next < curve->rows.count; next++) {
		struct tb_gain gain = tb_gain_of(curve->rows.items[next], choice.row);
		if (gain.estimate > rivals_gain) {
			choice.rival = curve->rows.items[next];
			rivals_gain = gain.estimate;
		}
		if (choice.rival || !(gain.interval.high < LARGE_GAIN))
			choice.is_sure = false;
	}
	choice.cannot_tell =
		isnan(tb_gain_of(tb_series_last(curve), tb_series_first(curve)).interval.low);
	return choice;
}

char *tb_choice_in_words(const struct tb_choice *choice, const struct tb_series *curve,
			 const char *axis)
{
	const struct tb_row *first = tb_series_first(curve);
	struct tb_text text = { 0 };
	if (choice->cannot_tell)
		return tb_strdup("cannot tell from so few rounds");
	if (choice->row != first)
		tb_text_add(&text, "%s× the speed of %g",
			    tb_show_number(tb_gain_of(choice->row, first).estimate).text,
			    tb_dict_number(&first->axes, axis));
	if (choice->rival) {
		tb_text_separate(&text, "; ");
		tb_text_add(&text,
			    "no measurable difference: %g looked %.2f× as fast, within the noise",
			    tb_dict_number(&choice->rival->axes, axis),
			    tb_gain_of(choice->rival, choice->row).estimate);
	} else if (choice->row == first && tb_beats(first, tb_series_last(curve), 1)) {
		tb_text_add(&text, "%g were slower",
			    tb_dict_number(&tb_series_last(curve)->axes, axis));
	} else if (choice->row == first) {
		tb_text_add(&text, "no measurable difference from more");
	}
	return tb_text_take(&text);
}
