/* What a GPU did, from `works`, which are one device's, by time. docs/traces.md has the rules. */
#pragma once

#include "report/trace.h"
#include "trace/host.h"

/*
 * Returns the works after start-up, which are the end of the list, and fills in what the device's
 * facts say of start-up and steps.
 */
struct tb_works tb_steady_works(const struct tb_host *host, struct tb_works works,
				struct tb_device_facts *device);
/* These two need the steady span. The first fills in `idle`, and the second the busiest `lanes`. */
void tb_explain_gaps(const struct tb_host *host, struct tb_works works,
		     struct tb_steady_facts *steady);
void tb_find_lanes(const struct tb_host *host, struct tb_works works,
		   struct tb_steady_facts *steady);
size_t tb_count_streams(struct tb_works works);
