/* Takes the place of <stdatomic.h>, and hands each operation to the model checker. */
#pragma once

#include "model.h"

typedef _Atomic bool atomic_bool;
typedef _Atomic unsigned atomic_uint;

/* The comma takes _Atomic off the type. NOLINTBEGIN(performance-no-int-to-ptr) */
#define MODEL_ACCESS(kind, object, value, expected, order)                       \
	((__typeof__((void)0, *(object)))model_perform((struct model_operation){ \
		kind, (void *)(object), sizeof(*(object)), (uint64_t)(value),    \
		(uint64_t)(expected), order, __func__ }))
/* NOLINTEND(performance-no-int-to-ptr) */

#define atomic_init(object, value) (*(object) = (value))
#define atomic_load_explicit(object, order) MODEL_ACCESS(MODEL_LOAD, object, 0, 0, order)
#define atomic_store_explicit(object, value, order) \
	(void)MODEL_ACCESS(MODEL_STORE, object, value, 0, order)

/* Statement expressions, so that a caller may ignore the result without a warning. */
#define atomic_fetch_add_explicit(object, value, order) \
	({ MODEL_ACCESS(MODEL_ADD, object, value, 0, order); })
#define atomic_fetch_or_explicit(object, value, order) \
	({ MODEL_ACCESS(MODEL_OR, object, value, 0, order); })
#define atomic_fetch_sub_explicit(object, value, order) \
	atomic_fetch_add_explicit(object, -(uint64_t)(value), order)

#define atomic_compare_exchange_strong_explicit(object, expected, value, order, failure_order)     \
	({                                                                                         \
		__typeof__(*(expected)) wanted_ = *(expected);                                     \
		*(expected) = MODEL_ACCESS(MODEL_COMPARE_EXCHANGE, object, value, wanted_, order); \
		*(expected) == wanted_;                                                            \
	})
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong_explicit

#define atomic_thread_fence(order) \
	model_perform((struct model_operation){ MODEL_FENCE, NULL, 0, 0, 0, order, __func__ })
/* The model keeps each thread's operations in the order of the source. */
#define atomic_signal_fence(order) ((void)0)
