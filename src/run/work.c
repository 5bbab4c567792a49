#include "run/work.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <strings.h>

#include "util/number.h"
#include "util/unicode.h"

/* A number beside one of these words says how fast the program ran, or on how many threads. */
static const char SPEED_WORDS[] =
	"ns us ms s sec secs second seconds min x time elapsed took duration speed speedup rate "
	"throughput per threads workers cores cpus jobs processes procs thread worker core cpu job "
	"pid";
/* After one of these, a number names the thread that printed the line. */
static const char THREAD_WORDS[] = "thread worker rank process";

enum { MOST_LINES = 2000 };
/* Later digits, and a result below this, are rounding errors that follow the order of sums. */
enum { RESULT_DIGITS = 3 };
static const double TINY = 1e-6;
/* Bytes have fallen if every run wrote under this share of what every run of today's did. */
static const double FALLEN_SHARE = 0.75;
/* Threads write a varying few to wake each other. */
static const double NOTABLE_BYTES = 65536;

/* Its words in lower case, and its numbers. A time of day counts as a word. */
static struct tb_strings tokens_of(const char *line)
{
	struct tb_strings tokens = { 0 };
	while (*line) {
		size_t length = strspn(line, "0123456789.:");
		char *end = (char *)line;
		if (isdigit((unsigned char)*line) && memchr(line, ':', length - 1)) {
			tb_strings_add(&tokens, "time");
			end += length;
		} else if (isdigit((unsigned char)*line)) {
			double number = strtod(line, &end);
			int digits = number == floor(number) ? DBL_DIG : RESULT_DIGITS;
			tb_strings_take(&tokens,
					tb_format("%.*g", digits, number < TINY ? 0 : number));
		} else {
			struct tb_text word = { 0 };
			for (; isalpha((unsigned char)*end) || (unsigned char)*end > INT8_MAX;
			     end++)
				tb_text_add(&word, "%c", tolower((unsigned char)*end));
			if (word.data)
				tb_strings_take(&tokens, word.data);
			else if (*end == '%' || *end == '/')
				tb_strings_add(&tokens,
					       *end == '%' || isalpha((unsigned char)end[1])
						       ? "per"
						       : "of");
		}
		line = end > line ? end : line + 1;
	}
	return tokens;
}

static bool is_among(const char *words, const char *token)
{
	return token && tb_has_word(words, " ", token);
}

/* As in "took 3", "3 ms", "12 tokens/s" and "4 threads". The list ends in NULL. */
static bool tells_speed(const struct tb_strings *tokens, char *const *number)
{
	return (number > tokens->items && is_among(SPEED_WORDS, number[-1])) ||
	       is_among(SPEED_WORDS, number[1]) || (number[1] && tb_equal(number[2], "per"));
}

static bool is_setting(const struct tb_request *request, const char *token)
{
	double number = tb_leading_number(token);
	TB_EACH(axis, &request->axes)
		if (axis->number == number || (axis->text && strcasecmp(axis->text, token) == 0))
			return true;
	return number == request->threads || number == request->max_threads;
}

/* Such as OMP_NUM_THREADS=4. */
static bool shows_variable(const char *line)
{
	for (const char *at = strchr(line, '_'); at; at = strchr(at + 1, '_'))
		if (at > line && isupper((unsigned char)at[-1]) && isupper((unsigned char)at[1]))
			return true;
	return false;
}

static void add_line(struct tb_work_signs *signs, const char *line,
		     const struct tb_request *request)
{
	struct tb_strings tokens = tokens_of(line);
	struct tb_text kept = { 0 };
	size_t numbers = 0, setting_numbers = 0;
	bool is_result = !shows_variable(line);
	for (char **token = tokens.items; token && *token; token++) {
		bool is_number = isdigit((unsigned char)**token);
		if (is_number && token > tokens.items && is_among(THREAD_WORDS, token[-1]))
			is_result = false;
		if (is_number ? tells_speed(&tokens, token) : is_among(SPEED_WORDS, *token))
			continue;
		numbers += is_number;
		setting_numbers += is_number && is_setting(request, *token);
		is_result &= is_number || !is_setting(request, *token);
		tb_text_add(&kept, "%s ", *token);
	}
	if (kept.data && is_result && !(numbers > 0 && numbers == setting_numbers))
		tb_strings_add(&signs->result_lines, kept.data);
	if (kept.data)
		tb_strings_take(&signs->lines, kept.data);
	tb_strings_free(&tokens);
}

static bool has_figure(const struct tb_metrics *metrics, const char *line)
{
	TB_EACH(metric, metrics)
		if (regexec(metric->pattern, line, 0, NULL, 0) == 0)
			return true;
	return false;
}

static bool is_short_text(const char *output)
{
	size_t lines = 0;
	for (const char *at = strpbrk(output, "\r\n"); at; at = strpbrk(at + 1, "\r\n"))
		lines++;
	char *valid = tb_utf8_valid(output);
	bool is_text = tb_equal(valid, output);
	free(valid);
	return is_text && lines <= MOST_LINES && strlen(output) < TB_TEXT_KEPT;
}

struct tb_work_signs tb_work_signs_of(const struct tb_trial *trial,
				      const struct tb_metrics *metrics)
{
	struct tb_work_signs signs = { .is_text = true,
				       .file_bytes = trial->file_bytes,
				       .other_bytes = trial->written_bytes };
	TB_EACH(printed, &trial->outputs)
		signs.is_text &= is_short_text(printed->out);
	TB_EACH(printed, &trial->outputs) {
		signs.other_bytes -=
			(double)(strlen(printed->err) + (signs.is_text ? strlen(printed->out) : 0));
		char *text = signs.is_text ? tb_without_escapes(printed->out) : NULL;
		for (char *rest = text; rest;) {
			const char *line = strsep(&rest, "\r\n");
			if (!has_figure(metrics, line))
				add_line(&signs, line, trial->request);
		}
		free(text);
	}
	return signs;
}

void tb_work_add(struct tb_work_seen *work, const struct tb_work_signs *signs)
{
	struct tb_strings steady = { 0 };
	TB_EACH(line, &signs->result_lines)
		if (work->runs == 0 || tb_strings_has(&work->steady_lines, *line))
			tb_strings_add(&steady, *line);
	tb_strings_free(&work->steady_lines);
	work->steady_lines = steady;
	TB_EACH(line, &signs->lines)
		tb_index_add(&work->any_lines, *line);
	work->lacks_text |= !signs->is_text;
	*TB_PUSH(&work->file_bytes) = signs->file_bytes;
	*TB_PUSH(&work->other_bytes) = signs->other_bytes;
	work->runs++;
}

static bool have_fallen(const struct tb_numbers *bytes, const struct tb_numbers *todays)
{
	double least_today = tb_quantile(todays->items, todays->count, 0);
	bool is_exact = least_today == tb_quantile(todays->items, todays->count, 1);
	return (is_exact || least_today >= NOTABLE_BYTES) &&
	       tb_quantile(bytes->items, bytes->count, 1) < FALLEN_SHARE * least_today;
}

const char *tb_work_difference(const struct tb_work_seen *work, const struct tb_work_seen *today)
{
	if (work->runs < TB_RUNS_TO_KNOW_WORK || today->runs < TB_RUNS_TO_KNOW_WORK)
		return NULL;
	TB_EACH(line, &today->steady_lines)
		if (!work->lacks_text && tb_index_find(&work->any_lines, *line) == TB_NOT_FOUND)
			return "it prints other results";
	if (have_fallen(&work->file_bytes, &today->file_bytes))
		return "it writes less";
	/* Processes that pass their data through pipes write more, for the same results. */
	if (today->steady_lines.count == 0 && have_fallen(&work->other_bytes, &today->other_bytes))
		return "it writes less, and prints no steady result to go by";
	return NULL;
}

void tb_work_free(struct tb_work_seen *work)
{
	tb_index_free(&work->any_lines);
	tb_strings_free(&work->steady_lines);
	free(work->file_bytes.items);
	free(work->other_bytes.items);
}
