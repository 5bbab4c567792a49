#include "stack/java.h"
#include "stack/space.h"
#include "stack/x86.h"
#include "unit.h"

#define CODE(bytes) bytes, sizeof(bytes) - 1

/* Each loop is as GCC compiles it. */
static const struct {
	const char *bytes;
	size_t length, at;
	bool spins;
} loops[] = {
	/* while (!flag); */
	{ CODE("\x0F\xB6\x05\x11\x22\x00\x00\x84\xC0\x74\xF5"), 7, true },
	/* while (*counter < wanted); */
	{ CODE("\x48\x8B\x07\x48\x39\xF0\x7C\xF8"), 3, true },
	/* while (exchange(lock, 1)); */
	{ CODE("\x89\xD0\x86\x07\x84\xC0\x75\xF8"), 4, true },
	/* for (i = 0; i < n; i++) pause(); */
	{ CODE("\xF3\x90\x83\xC0\x01\x39\xD0\x75\xF7"), 2, true },
	/* while (node) node = node->next; */
	{ CODE("\x48\x8B\x00\x48\x85\xC0\x75\xF8"), 3, false },
	/* while (*text) text++; */
	{ CODE("\x48\x83\xC0\x01\x80\x38\x00\x75\xF7"), 4, false },
	/* while (x < limit) x += step; in doubles */
	{ CODE("\xF2\x0F\x58\xC1\x66\x0F\x2F\xD0\x77\xF6"), 8, false },
};

START_TEST(only_a_loop_that_cannot_end_by_itself_is_spinning)
{
	enum { TRAP = 0xCC };
	uint8_t code[3 * TB_LOOP_REACH];
	memset(code, TRAP, sizeof(code));
	memcpy(code + TB_LOOP_REACH - loops[_i].at, loops[_i].bytes, loops[_i].length);
	ck_assert_int_eq(tb_x86_is_spin_loop(code, sizeof(code), TB_LOOP_REACH), loops[_i].spins);
}
END_TEST

START_TEST(only_code_is_taken_from_the_maps)
{
	struct tb_space space = { 0 };
	tb_space_take_maps(&space, "10-20 r--p 00000000 fe:00 7   /a b/x.so\n"
				   "20-30 r-xp 00001000 fe:00 7   /a b/x.so\n"
				   "40-50 rwxp 00000000 00:00 0 \ncut");
	ck_assert_uint_eq(space.mappings.count, 2);
	ck_assert_str_eq(space.mappings.items[0].path, "/a b/x.so");
	ck_assert_uint_eq(space.mappings.items[0].offset, 0x1000);
	ck_assert_str_eq(space.mappings.items[1].path, "generated code");
	tb_space_free(&space);
}
END_TEST

START_TEST(thread_dump_gives_each_threads_state_and_frames)
{
	struct tb_code_store store = { 0 };
	struct tb_java_threads threads = tb_parse_thread_dump(
		"\"a \"b\"\" #20 prio=5 nid=0x4d waiting for monitor entry\n"
		"   java.lang.Thread.State: BLOCKED (on object monitor)\n"
		"\tat app.Store.put(Store.java:6)\n\n"
		"\"c\" #21 [78] prio=5 nid=78 waiting on condition\n"
		"   java.lang.Thread.State: WAITING (parking)\n"
		"\tat jdk.internal.misc.Unsafe.park(java.base@17/Native Method)\n"
		"\t- parking to wait for  <0x1> (a "
		"java.util.concurrent.locks.ReentrantLock$Sync)\n\n"
		"Found one Java-level deadlock:\n\"c\":\n",
		&store);
	ck_assert_uint_eq(threads.count, 2);
	const struct tb_java_thread *first = &threads.items[0], *second = &threads.items[1];
	ck_assert(first->id == 77 && first->state == TB_JAVA_AWAITS_MONITOR &&
		  !first->is_deadlocked);
	ck_assert_str_eq(first->frames.items[0].function, "app.Store.put");
	ck_assert_uint_eq(first->frames.items[0].line, 6);
	ck_assert(second->id == 78 && second->state == TB_JAVA_AWAITS_LOCK &&
		  second->is_deadlocked);
	tb_java_threads_free(&threads);
	tb_code_store_free(&store);
}
END_TEST

START_TEST(frame_size_counts_the_pushes_and_the_room_of_a_prologue)
{
	/* push rbp; mov rbp, rsp; push r15; push rbx; sub rsp, 0x28 */
	const uint8_t code[TB_PROLOGUE_BYTES] = "\x55\x48\x89\xe5\x41\x57\x53\x48\x83\xec\x28";
	const uint8_t returns[TB_PROLOGUE_BYTES] = "\xc3";
	ck_assert_uint_eq(tb_x86_frame_size(code), 4 * 8 + 0x28);
	ck_assert_uint_eq(tb_x86_frame_size(returns), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, only_a_loop_that_cannot_end_by_itself_is_spinning, 0,
			    TB_COUNT(loops));
	tcase_add_test(tests, only_code_is_taken_from_the_maps);
	tcase_add_test(tests, thread_dump_gives_each_threads_state_and_frames);
	tcase_add_test(tests, frame_size_counts_the_pushes_and_the_room_of_a_prologue);
}
