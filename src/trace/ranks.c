#include "trace/ranks.h"

#include <math.h>

#include "stats/summary.h"

/* The ends of one collective agree within this, and this share of its sending. */
static const double SAME_END_NS = 60e3, SAME_END_SHARE = 0.02;
/* Recordings may begin this many collectives apart. So many are tried to find out how far. */
enum { FURTHEST_SHIFT = 64, TRIED = 48, FEWEST_AGREEING = 3 };
/* A straggler causes a large part of the waiting, and that is some of the job's time. */
static const double LEAST_CAUSED = 0.33, OVER_EVEN_SHARE = 1.5, LEAST_WAITING = 0.02;

/* One rank's collectives in one group, lined up with those of the group's first rank. */
struct member {
	size_t rank;
	const struct tb_collective *items;
	long count, shift;
	double offset; /* of its clock, which is followed as it drifts */
};

TB_NAMED_VECTOR(members, struct member);

/* Sums for one rank. All but the first two leave the first collective out. */
struct lateness {
	double waited, times_last;
	double caused, late, more_computed;
	double longest_late;
	uint32_t operation; /* before that */
};

struct join {
	const struct tb_ranks *ranks;
	struct lateness *of_rank;
	double matched, tried, communicated, waited, waited_at_first;
};

static const struct tb_collective *partner(const struct member *member, long position)
{
	position += member->shift;
	return position >= 0 && position < member->count ? &member->items[position] : NULL;
}

static double gap_between(const struct tb_collective *own, const struct tb_collective *first)
{
	return (double)(own->end - first->end);
}

static bool ends_agree(const struct tb_collective *own, const struct tb_collective *first,
		       double offset)
{
	return fabs(gap_between(own, first) - offset) <=
	       SAME_END_NS + SAME_END_SHARE * (double)TB_MIN(own->length, first->length);
}

/* Sets the offset for the member's shift, and returns the share of the ends that then agree. */
static double try_shift(struct member *member, const struct member *first)
{
	double gaps[TRIED];
	long start = TB_MAX(0, -member->shift), count = 0, agreeing = 0;
	for (; count < TRIED && start + count < first->count && partner(member, start + count);
	     count++)
		gaps[count] =
			gap_between(partner(member, start + count), &first->items[start + count]);
	if (count == 0)
		return 0;
	member->offset = tb_median(gaps, (size_t)count);
	for (long i = start; i < start + count; i++)
		agreeing += ends_agree(partner(member, i), &first->items[i], member->offset);
	/* A few can agree by chance, unless the clocks do too. */
	bool is_sure =
		agreeing >= FEWEST_AGREEING || (agreeing == TB_MAX(member->count, first->count) &&
						fabs(member->offset) <= SAME_END_NS);
	return is_sure ? (double)agreeing / (double)count : 0;
}

/* Regular steps agree at many shifts, and then the one with the nearest clocks is right. */
static bool line_up(struct member *member, const struct member *first)
{
	const double enough = 0.5, alike = 0.1;
	struct member best = *member;
	double most = 0;
	for (member->shift = -FURTHEST_SHIFT; member->shift <= FURTHEST_SHIFT; member->shift++) {
		double share = try_shift(member, first);
		if (share >= enough &&
		    (share > most + alike ||
		     (share >= most - alike && fabs(member->offset) < fabs(best.offset)))) {
			best = *member;
			most = fmax(most, share);
		}
	}
	*member = best;
	return most > 0;
}

/* The member that came last, or NULL unless all have that collective and its ends agree. */
static const struct member *last_to_come(struct members *members, long position)
{
	const struct tb_collective *first = &members->items[0].items[position];
	const struct member *last = members->items;
	TB_EACH(member, members) {
		const struct tb_collective *own = partner(member, position);
		if (!own || !ends_agree(own, first, member->offset))
			return NULL;
		member->offset += (gap_between(own, first) - member->offset) / TRIED;
		last = own->length < partner(last, position)->length ? member : last;
	}
	return last;
}

static void note_lateness(struct lateness *lateness, const struct tb_collective *own, double waited,
			  double others, double computed)
{
	double late = waited / others;
	lateness->caused += waited;
	lateness->late += late;
	lateness->more_computed += fmin(late, fmax(0, (double)own->computed - computed / others));
	if (late > lateness->longest_late) {
		lateness->longest_late = late;
		lateness->operation = own->operation;
	}
}

/* A rank's first collective also measures when each rank's profiler started. */
static void add_collective(struct join *join, const struct members *members,
			   const struct member *last, long position)
{
	const struct tb_collective *own = partner(last, position);
	double waited = 0, computed = 0;
	bool is_first = false;
	TB_EACH(member, members) {
		const struct tb_collective *each = partner(member, position);
		join->of_rank[member->rank].waited += (double)(each->length - own->length);
		join->communicated += (double)each->length;
		waited += (double)(each->length - own->length);
		computed += member == last ? 0 : (double)each->computed;
		is_first |= each->end == join->ranks->all.items[member->rank].first_end;
	}
	join->matched++;
	join->waited += waited;
	join->of_rank[last->rank].times_last += waited > 0;
	if (is_first)
		join->waited_at_first += waited;
	else
		note_lateness(&join->of_rank[last->rank], own, waited, (double)members->count - 1,
			      computed);
}

static void join_group(struct join *join, struct members *members)
{
	bool are_lined_up = members->count >= 2;
	for (size_t i = 1; are_lined_up && i < members->count; i++)
		are_lined_up = line_up(&members->items[i], members->items);
	join->tried += members->count >= 2 ? (double)members->items[0].count : 0;
	for (long position = 0; are_lined_up && position < members->items[0].count; position++) {
		const struct member *last = last_to_come(members, position);
		if (last)
			add_collective(join, members, last, position);
	}
}

static void join_groups(struct join *join)
{
	size_t groups = join->ranks->groups.keys.count;
	struct members *members = tb_alloc(groups + 1, sizeof(*members));
	for (size_t rank = 0; rank < join->ranks->all.count; rank++) {
		TB_EACH(each, &join->ranks->all.items[rank].collectives) {
			struct members *group = &members[each->group];
			if (group->count == 0 || group->items[group->count - 1].rank != rank)
				*TB_PUSH(group) = (struct member){ rank, each };
			group->items[group->count - 1].count++;
		}
	}
	for (size_t group = 0; group < groups; group++) {
		join_group(join, &members[group]);
		free(members[group].items);
	}
	free(members);
}

static const struct tb_device_facts *device_of(const struct join *join,
					       const struct tb_trace_facts *trace, size_t rank)
{
	return &trace->devices.items[join->ranks->all.items[rank].device];
}

static void find_straggler(const struct join *join, struct tb_trace_facts *trace)
{
	size_t count = join->ranks->all.count, worst = 0;
	double time = 0, waited = join->waited - join->waited_at_first;
	for (size_t rank = 0; rank < count; rank++) {
		worst = join->of_rank[rank].caused > join->of_rank[worst].caused ? rank : worst;
		time += device_of(join, trace, rank)->span_ns;
	}
	const struct lateness *lateness = &join->of_rank[worst];
	struct tb_collective_facts *facts = &trace->collectives;
	if (!(lateness->caused >= fmax(LEAST_CAUSED, OVER_EVEN_SHARE / (double)count) * waited) ||
	    waited < LEAST_WAITING * time || lateness->times_last < 2)
		return;
	trace->straggler = device_of(join, trace, worst)->rank;
	facts->straggler_share = lateness->caused / time;
	facts->late_ns = lateness->late;
	facts->more_work_ns = lateness->more_computed;
	if (lateness->operation)
		facts->operation =
			tb_strdup(join->ranks->operations.keys.items[lateness->operation - 1]);
}

static int by_rank(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_rank_facts *)a)->rank,
				  ((const struct tb_rank_facts *)b)->rank);
}

void tb_join_ranks(const struct tb_ranks *ranks, struct tb_trace_facts *trace)
{
	struct join join = { ranks, tb_alloc(ranks->all.count, sizeof(*join.of_rank)) };
	join_groups(&join);
	bool are_matched = join.matched > 0 && 2 * join.matched >= join.tried;
	tb_record_start(&tb_collective_type, &trace->collectives);
	trace->collectives.count = join.tried;
	trace->collectives.matched = are_matched ? join.matched : 0;
	for (size_t rank = 0; rank < ranks->all.count; rank++) {
		const struct tb_device_facts *device = device_of(&join, trace, rank);
		*TB_PUSH(&trace->ranks) = (struct tb_rank_facts){
			.rank = device->rank,
			.waiting_share =
				are_matched ? join.of_rank[rank].waited / device->span_ns : NAN,
			.times_last = are_matched ? join.of_rank[rank].times_last : NAN,
			.alone_share = tb_exposed_share(device),
		};
	}
	TB_SORT(&trace->ranks, by_rank);
	if (are_matched) {
		trace->collectives.waiting_share = join.waited / join.communicated;
		trace->collectives.first_share = join.waited_at_first / join.waited;
		find_straggler(&join, trace);
	}
	free(join.of_rank);
}
