/*
 * A report as people read it: a document of headings, tables and findings, which the text, Markdown
 * and HTML formats each lay out. The parts come from the files in views/.
 */
#pragma once

#include "render/document.h"
#include "report/report.h"

/* The document borrows from the report. Free it with tb_document_free(). */
struct tb_document tb_view(const struct tb_report *report);
