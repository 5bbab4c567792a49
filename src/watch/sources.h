/* The text of a watched script, from which a line's meaning is read. None of it reaches a report.
 */
#pragma once

#include "stack/code.h"

struct tb_sources;

/* Without its line break; empty if it cannot be had. It makes *sources at first. */
const char *tb_source_line(struct tb_sources **sources, long pid, const char *path, unsigned line);
void tb_sources_free(struct tb_sources *sources);
