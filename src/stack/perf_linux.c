/* Timed samples of one thread's registers and stack, in user mode only, as any user may take. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stack/snapshot.h"
#include "util/alloc.h"

/* No round number, which could keep step with the program's own timers. */
enum { PERIOD_NS = 9700000 };
/* It holds seven samples, and is a power of two pages of any size. */
enum { RING_BYTES = 131072 };

/* The kernel's numbers for the registers, and their order in a sample. */
#ifdef __aarch64__
#define WANTED_REGISTERS (UINT64_C(0xF) << 29)
enum { FRAME_POINTER, LINK, STACK_POINTER, PC, REGISTERS };
#else
#define WANTED_REGISTERS (UINT64_C(0x7) << 6)
enum { FRAME_POINTER, STACK_POINTER, PC, REGISTERS, LINK = REGISTERS };
#endif

struct tb_perf_sampler {
	size_t page;
	struct perf_event_mmap_page *ring; /* a page of header, then the records */
};

struct tb_perf_sampler *tb_perf_sampler_start(long thread)
{
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(event),
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = PERIOD_NS,
					 .sample_type =
						 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
					 .sample_regs_user = WANTED_REGISTERS,
					 .sample_stack_user = TB_STACK_BYTES,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	int fd = (int)syscall(SYS_perf_event_open, &event, (pid_t)thread, -1, -1,
			      PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return NULL;
	void *ring = mmap(NULL, page + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	/* The mapping keeps the event alive. */
	close(fd);
	if (ring == MAP_FAILED)
		return NULL;
	struct tb_perf_sampler *sampler = tb_alloc(1, sizeof(*sampler));
	*sampler = (struct tb_perf_sampler){ .page = page, .ring = ring };
	return sampler;
}

/* Reads on from *offset, around the ring's end. */
static void take(const struct tb_perf_sampler *sampler, uint64_t *offset, void *into, size_t size)
{
	const char *records = (const char *)sampler->ring + sampler->page;
	size_t start = *offset % RING_BYTES;
	size_t before_end = TB_MIN(size, RING_BYTES - start);
	memcpy(into, records + start, before_end);
	memcpy((char *)into + before_end, records, size - before_end);
	*offset += size;
}

static bool read_sample(const struct tb_perf_sampler *sampler, uint64_t offset,
			struct tb_snapshot *snapshot)
{
	uint64_t abi, registers[REGISTERS + 1] = { 0 }, room, filled = 0;
	take(sampler, &offset, &abi, sizeof(abi));
	if (abi != PERF_SAMPLE_REGS_ABI_64)
		return false;
	take(sampler, &offset, registers, REGISTERS * sizeof(*registers));
	take(sampler, &offset, &room, sizeof(room));
	if (room > 0)
		take(sampler, &(uint64_t){ offset + room }, &filled, sizeof(filled));
	snapshot->pc = registers[PC];
	snapshot->stack_pointer = registers[STACK_POINTER];
	snapshot->frame_pointer = registers[FRAME_POINTER];
	snapshot->link = registers[LINK];
	snapshot->length = TB_MIN(filled, sizeof(snapshot->stack));
	take(sampler, &offset, snapshot->stack, snapshot->length);
	return true;
}

bool tb_perf_sampler_next(struct tb_perf_sampler *sampler, struct tb_snapshot *snapshot)
{
	/* Acquire: the kernel writes the records before it moves the head. */
	uint64_t head = __atomic_load_n(&sampler->ring->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = sampler->ring->data_tail;
	bool found = false;
	while (tail < head && !found) {
		struct perf_event_header header;
		uint64_t offset = tail;
		take(sampler, &offset, &header, sizeof(header));
		found = header.type == PERF_RECORD_SAMPLE && read_sample(sampler, offset, snapshot);
		tail = header.size ? tail + header.size : head;
	}
	/* Release: the kernel may overwrite the records once it sees the new tail. */
	__atomic_store_n(&sampler->ring->data_tail, tail, __ATOMIC_RELEASE);
	return found;
}

void tb_perf_sampler_end(struct tb_perf_sampler *sampler)
{
	if (sampler)
		munmap(sampler->ring, sampler->page + RING_BYTES);
	free(sampler);
}
