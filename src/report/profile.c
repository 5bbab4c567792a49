#include "report/profile.h"

#include <math.h>

const char *tb_profile_frame(const struct tb_profile *profile, const struct tb_profile_stack *stack,
			     size_t depth)
{
	if (depth >= stack->frames.count)
		return NULL;
	double number = stack->frames.items[depth];
	return number >= 0 && number < (double)profile->frames.count
		       ? tb_text_or(profile->frames.items[(size_t)number], "?")
		       : "?";
}

double tb_profile_seconds(const struct tb_profile_stack *stack, bool waiting)
{
	return stack->waiting == waiting && isfinite(stack->seconds) ? fmax(stack->seconds, 0) : 0;
}
