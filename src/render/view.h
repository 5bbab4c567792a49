/*
 * A report as people read it: a document of headings, tables and findings, which the text, Markdown
 * and HTML formats each lay out. The parts come from the files in views/.
 */
#pragma once

#include "render/document.h"
#include "report/report.h"

/* A page has room for every row. Elsewhere, a curve with many points takes one line. */
enum tb_room { TB_ROOM_FOR_CURVES, TB_ROOM_FOR_ROWS };

/* A document borrows from its report. Free it with tb_document_free(). */
struct tb_document tb_view(const struct tb_report *report, enum tb_room room);
bool tb_has_brief_view(const struct tb_report *report);
/*
 * Of the whole suite: the card, and at most that many of the problems, the gravest first. Of
 * different machines: their ranking, with at most that many of the user's own works.
 */
struct tb_document tb_view_briefly(const struct tb_report *report, size_t most_problems);
