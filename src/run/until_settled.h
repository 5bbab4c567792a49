/* run --by: more rounds for the pairs that are still unresolved. */
#pragma once

#include "judge/rules.h"
#include "run/runner.h"

/*
 * Starts with `rounds`, or as many as the pairs need for any to fail, and doubles up to
 * `max_rounds`. The pairs are judged after each step, so the rules' level is divided by the number
 * of steps, which keeps the chance of a false alarm as it was. False when a signal cut it short.
 */
bool tb_measure_until_settled(struct tb_runner *runner, struct tb_report *report, size_t rounds,
			      size_t max_rounds, struct tb_rules *rules);
