#include "report/masking.h"

#include "os/environment.h"
#include "util/fields.h"
#include "util/secrets.h"

static void learn_dict(struct tb_secrets *secrets, const struct tb_dict *dict)
{
	TB_EACH(entry, dict) {
		char *value = tb_entry_show(entry);
		tb_learn_named(secrets, entry->name, value);
		free(value);
	}
}

/* Not from ids or findings, in which nothing shows where a value ends. */
static void learn_report(struct tb_secrets *secrets, const struct tb_report *report)
{
	tb_learn_command(secrets, &report->command);
	tb_learn_text(secrets, report->label);
	learn_dict(secrets, &report->settings);
	learn_dict(secrets, &report->tuning.env);
	TB_EACH(row, &report->results) {
		tb_learn_text(secrets, row->benchmark);
		tb_learn_text(secrets, row->reason);
		learn_dict(secrets, &row->axes);
		learn_dict(secrets, &row->details.by_key);
	}
}

/* An axis keeps a secret of digits as a number. */
static void mask_numbers(struct tb_secrets *secrets, struct tb_dict *axes)
{
	TB_EACH(axis, axes) {
		char *value = axis->kind == TB_NUMBER_ENTRY ? tb_entry_show(axis) : NULL;
		tb_mask(secrets, &value);
		if (tb_after(value, TB_MASK_WORD))
			tb_dict_set_text(axes, axis->name, value);
		free(value);
	}
}

static void mask(char **text, void *secrets)
{
	tb_mask(secrets, text);
}

void tb_mask_report(struct tb_report *report, const struct tb_strings *other_env)
{
	struct tb_strings env = tb_env_of_this_process();
	struct tb_secrets secrets = { 0 };
	learn_report(&secrets, report);
	tb_learn_environment(&secrets, &env);
	tb_strings_free(&env);
	if (other_env)
		tb_learn_environment(&secrets, other_env);
	if (secrets.values.keys.count > 0) {
		/* First, so that the numbers of their masks depend on nothing else. */
		TB_EACH(row, &report->results)
			tb_mask(&secrets, &row->id);
		TB_EACH(row, &report->results)
			mask_numbers(&secrets, &row->axes);
		mask_numbers(&secrets, &report->tuning.axes);
		tb_edit_texts(&tb_report_type, report, mask, &secrets);
		/* A test database's password may well be the project's name. */
		tb_replace(&report->format, tb_strdup(TB_FORMAT_NAME));
	}
	tb_secrets_free(&secrets);
}
