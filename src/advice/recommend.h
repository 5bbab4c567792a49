/*
 * Recommendations: for each curve of a run, the smallest count of threads or streams that no
 * larger one clearly beats. A count of threads also says what stops more from helping.
 */
#pragma once

#include "report/report.h"

void tb_recommend(struct tb_report *report, double margin);
