/*
 * Names the JavaScript functions of a running V8, by the layout that Node publishes for debuggers.
 * Each pointer is checked for its type, so a torn or stale frame gets no name.
 */
#pragma once

#include "stack/space.h"

struct tb_v8;

/* NULL if the process has none. Free it with free(). */
struct tb_v8 *tb_v8_find(struct tb_space *space);
/* Its function is NULL unless that is the frame pointer of a JavaScript function. */
struct tb_source_frame tb_v8_frame(struct tb_v8 *v8, uint64_t frame_pointer);
