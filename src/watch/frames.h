/* Questions about a native stack, for the readers of sleeping and of running threads. */
#pragma once

#include "watch/reading.h"

/* How far up a stack the function that says why a thread waits can be. */
enum { TB_TELLING_FRAMES = 6 };

/* Beyond the stack's end, that of the program. */
enum tb_code_role tb_role_at(const struct tb_stack *stack, size_t frame);
/* The first frame from `frame` on that has another role. */
size_t tb_frame_after(const struct tb_stack *stack, size_t frame, enum tb_code_role role);
/* NULL beyond the stack's end, and for other code. */
const struct tb_runtime *tb_runtime_at(const struct tb_stack *stack, size_t frame);
bool tb_is_in_virtual_machine(const struct tb_stack *stack, size_t frame);
/* Whether one of that many innermost frames has it. */
bool tb_has_purpose(const struct tb_stack *stack, size_t frames, enum tb_purpose purpose);
/* An entry point may jump on and leave no frame, so only the call says which one it was. */
bool tb_called_for_lock(struct tb_space *space, uint64_t return_address);
/* `first` is the innermost frame in OpenMP. */
bool tb_takes_openmp_lock(struct tb_space *space, const struct tb_stack *stack, size_t first);
/* Learns from a whole stack who started the thread, and where. Says whether it is in a region. */
void tb_learn_from_stack(struct tb_reading *reading);
