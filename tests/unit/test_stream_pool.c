#include "backend/stream/stream_pool.h"
#include "os/thread.h"
#include "stats/overlap.h"
#include "unit.h"

static struct tb_device *device;
static struct tb_device_ops counting_ops;
static struct tb_stream_pool *pool;
static struct tb_error err;
static atomic_int live_handles;

static bool count_create(struct tb_device *unused, enum tb_handle_kind kind, void *stream,
			 void **handle, struct tb_error *error)
{
	(void)unused;
	(void)kind;
	(void)error;
	live_handles++;
	void **made = tb_alloc(1, sizeof(*made));
	*made = stream;
	*handle = made;
	return true;
}

static void count_destroy(struct tb_device *unused, enum tb_handle_kind kind, void *handle)
{
	(void)unused;
	(void)kind;
	live_handles--;
	free(handle);
}

static void open_pool(unsigned size)
{
	device = tb_cpu_device_open(NULL, 1, 1);
	counting_ops = *device->ops;
	counting_ops.create_handle = count_create;
	counting_ops.destroy_handle = count_destroy;
	device->ops = &counting_ops;
	pool = tb_stream_pool_create(device, &(struct tb_stream_pool_options){ .size = size },
				     &err);
}

static void close_pool(void)
{
	tb_stream_pool_destroy(pool);
	device->ops->close(device);
	ck_assert_int_eq(live_handles, 0);
}

START_TEST(forty_ids_wrap_onto_a_pool_of_32)
{
	open_pool(32);
	for (unsigned id = 0; id < 40; id++)
		ck_assert_uint_eq(tb_stream_select(pool, id)->index, id % 32);
	ck_assert_ptr_eq(tb_stream_select(pool, 3)->real, tb_stream_select(pool, 35)->real);
	ck_assert_uint_eq(tb_stream_pool_used(pool), 32);
	close_pool();
}
END_TEST

START_TEST(ids_take_streams_in_order_of_first_use)
{
	open_pool(4);
	ck_assert_uint_eq(tb_stream_select(pool, 900)->index, 0);
	ck_assert_uint_eq(tb_stream_select(pool, 2)->index, 1);
	ck_assert_uint_eq(tb_stream_select(pool, 900)->index, 0);
	ck_assert_uint_eq(tb_stream_current(pool)->index, 0);
	ck_assert_uint_eq(tb_stream_pool_used(pool), 2);
	close_pool();
}
END_TEST

static void use_three_ids(void *first_index)
{
	*(unsigned *)first_index = tb_stream_current(pool)->index;
	for (unsigned use = 0; use < 6; use++) {
		void *stream = tb_stream_select(pool, use % 3)->real;
		ck_assert_ptr_eq(*(void **)tb_stream_handle(pool, TB_BLAS_HANDLE, &err), stream);
	}
}

START_TEST(each_thread_has_its_own_map_and_a_handle_for_each_real_stream)
{
	pthread_t other;
	unsigned first_index = 0;
	open_pool(2);
	use_three_ids(&first_index);
	ck_assert_int_eq(live_handles, 2);
	ck_assert_int_eq(tb_thread_start(&other, "other", 0, use_three_ids, &first_index), 0);
	pthread_join(other, NULL);
	ck_assert_uint_eq(first_index, 1);
	ck_assert_uint_eq(tb_stream_current(pool)->index, 0);
	ck_assert_uint_eq(tb_stream_pool_handles_made(pool), 4);
	ck_assert_int_eq(live_handles, 2);
	close_pool();
}
END_TEST

START_TEST(step_out_of_turn_is_a_fault)
{
	struct tb_cell lane = { 0 };
	static const uint32_t positions[] = { 0, 2, 1, 0 };
	open_pool(1);
	for (size_t i = 0; i < TB_COUNT(positions); i++)
		device->ops->step(device, tb_stream_current(pool)->real,
				  &(struct tb_step){ .lane = &lane,
						     .position = positions[i],
						     .period = 3,
						     .grain = 9,
						     .expected = tb_spin(9) },
				  &err);
	close_pool();
	ck_assert_uint_eq(lane.finished, 4);
	ck_assert_uint_eq(lane.faults, 2);
}
END_TEST

START_TEST(overlap_leaves_out_gaps_and_waiting)
{
	struct tb_span apart[] = { { 100, 110, 10 }, { 0, 10, 10 }, { 5, 15, 10 } };
	struct tb_span sharing_one_cpu[] = { { 0, 20, 10 }, { 0, 20, 10 } };
	ck_assert_double_eq(tb_overlap(apart, 3), 30.0 / 25);
	ck_assert_double_eq(tb_overlap(sharing_one_cpu, 2), 1);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, forty_ids_wrap_onto_a_pool_of_32);
	tcase_add_test(tests, ids_take_streams_in_order_of_first_use);
	tcase_add_test(tests, each_thread_has_its_own_map_and_a_handle_for_each_real_stream);
	tcase_add_test(tests, step_out_of_turn_is_a_fault);
	tcase_add_test(tests, overlap_leaves_out_gaps_and_waiting);
}
