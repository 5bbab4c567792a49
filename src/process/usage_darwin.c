#include "process/usage.h"

#include <mach/mach.h>
#include <math.h>

static void add_thread(struct tb_usage *usage, thread_t thread)
{
	thread_basic_info_data_t basic;
	thread_identifier_info_data_t identity;
	mach_msg_type_number_t basic_count = THREAD_BASIC_INFO_COUNT;
	mach_msg_type_number_t identity_count = THREAD_IDENTIFIER_INFO_COUNT;
	if (thread_info(thread, THREAD_BASIC_INFO, (thread_info_t)&basic, &basic_count) !=
		    KERN_SUCCESS ||
	    thread_info(thread, THREAD_IDENTIFIER_INFO, (thread_info_t)&identity,
			&identity_count) != KERN_SUCCESS)
		return;
	*TB_PUSH(&usage->threads) = (struct tb_thread_usage){
		.id = (long)identity.thread_id,
		.cpu_ns = 1e9 * (basic.user_time.seconds + basic.system_time.seconds) +
			  1e3 * (basic.user_time.microseconds + basic.system_time.microseconds),
		.waiting_ns = NAN,
		.cpu = NAN,
		.runnable = basic.run_state == TH_STATE_RUNNING,
	};
}

struct tb_usage tb_usage_now(void)
{
	struct tb_usage usage = { .rss_bytes = NAN, .peak_rss_bytes = NAN };
	mach_task_basic_info_data_t memory;
	mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
	thread_act_array_t threads;
	if (task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&memory, &count) ==
	    KERN_SUCCESS) {
		usage.rss_bytes = (double)memory.resident_size;
		usage.peak_rss_bytes = (double)memory.resident_size_max;
	}
	if (task_threads(mach_task_self(), &threads, &count) != KERN_SUCCESS)
		return usage;
	for (mach_msg_type_number_t i = 0; i < count; i++) {
		add_thread(&usage, threads[i]);
		mach_port_deallocate(mach_task_self(), threads[i]);
	}
	vm_deallocate(mach_task_self(), (vm_address_t)threads, count * sizeof(*threads));
	return usage;
}
