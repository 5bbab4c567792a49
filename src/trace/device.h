/* What a GPU did, from `works`, which are one device's, by time. docs/traces.md has the rules. */
#pragma once

#include "report/trace.h"
#include "trace/host.h"

/* On the GPU, a step lasts from its first work to the next step's. */
struct tb_step_times {
	struct tb_stretch stretch;
	int64_t busy, idle[TB_IDLE_CAUSES];
};

/* What follows start-up. Without marked steps, all of it is one. */
struct tb_steady_part {
	struct tb_works works; /* the end of the device's list */
	TB_VECTOR(struct tb_step_times) steps;
	bool has_marks;
};

/* Also fills in what the device's facts say of start-up and steps. Free `steps.items`. */
struct tb_steady_part tb_steady_part(const struct tb_host *host, struct tb_works works,
				     struct tb_device_facts *device);
/* The next four need the steady span. This one fills in `idle`, and the steps' idle times. */
void tb_explain_gaps(const struct tb_host *host, struct tb_steady_part *part,
		     struct tb_steady_facts *steady);
void tb_find_lanes(const struct tb_host *host, struct tb_works works,
		   struct tb_steady_facts *steady);
/* After that: why streams were held back, among all the works, and on the steady part's lanes. */
void tb_explain_waits(const struct tb_host *host, struct tb_works works,
		      struct tb_device_facts *device);
void tb_sum_by_name(const struct tb_host *host, const struct tb_steady_part *part,
		    struct tb_steady_facts *steady);
size_t tb_count_streams(struct tb_works works);

/* Enough to draw, and few enough to keep a report and its page small. */
enum { TB_SLICES = 200 };

/* Adds the part of each slice that the stretch covers. Its times count from the span's start. */
void tb_fill_slices(double slices[TB_SLICES], struct tb_stretch stretch, double span);
struct tb_numbers tb_timeline_of_slices(const double slices[TB_SLICES]);

/* As its process knows it. */
static inline double tb_stream_number(int64_t stream)
{
	return (uint32_t)stream;
}
