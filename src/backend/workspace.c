#include "backend/workspace.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "os/os.h"
#include "os/write.h"
#include "util/number.h"

enum { CYCLES_PINNED = 2 };

/* Files may take this much, and this share of their folder's free space. */
static const double MOST_FILE_BYTES = 4.0 * (1 << 30);
static const double MOST_FREE_SHARE = 0.5;

bool tb_tune_malloc(void)
{
#ifdef __GLIBC__
	enum { TRIM_THRESHOLD = 1 << 30, MMAP_THRESHOLD = 32 << 20 };
	return mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD) &&
	       mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
#else
	return false;
#endif
}

static void hold(struct tb_workspace *workspace, enum tb_bytes_kind kind, size_t bytes)
{
	workspace->held[kind] += bytes;
	workspace->most_held[kind] = TB_MAX(workspace->most_held[kind], workspace->held[kind]);
}

static void *from_heap(const struct tb_workspace_options *options, size_t bytes,
		       struct tb_error *err)
{
	struct tb_device *device = options->device;
	void *memory = NULL;
	if (device)
		return device->ops->allocate(device, options->memory, bytes, &memory, err) ? memory
											   : NULL;
	/* With no arena this is the plain malloc that arenas are compared with. */
	if (options->capacity == 0)
		memory = malloc(bytes);
	else if (posix_memalign(&memory, TB_WORKSPACE_ALIGNMENT, bytes) != 0)
		memory = NULL;
	if (memory)
		return memory;
	tb_error_cause(err, "cannot allocate %s", tb_show_bytes((double)bytes).text);
	tb_error_fix(err, "choose a smaller capacity, or fewer threads");
	return NULL;
}

static void to_heap(const struct tb_workspace_options *options, void *memory)
{
	if (options->device)
		options->device->ops->release(options->device, options->memory, memory);
	else
		free(memory);
}

/* The file has no name, or loses it at once, so that nothing stays behind even after a kill. */
static int open_temporary(const char *folder)
{
	int fd = tb_os_open_unnamed(folder);
	if (fd >= 0)
		return fd;
	char *path = tb_format("%s/tbench-XXXXXX", folder);
	fd = mkstemp(path);
	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

/* Written out, so that a full disk is an error now instead of a SIGBUS later. */
static bool write_zeros(int fd, size_t bytes)
{
	static const char zeros[1 << 16];
	for (size_t done = 0; done < bytes; done += sizeof(zeros))
		if (!tb_write_all(fd, zeros, TB_MIN(sizeof(zeros), bytes - done)))
			return false;
	return true;
}

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");
	return folder && *folder ? folder : "/tmp";
}

bool tb_workspace_files_fit(double bytes, struct tb_error *err)
{
	struct statvfs disk;
	double limit = MOST_FILE_BYTES;
	if (statvfs(temporary_folder(), &disk) == 0)
		limit = fmin(limit,
			     MOST_FREE_SHARE * (double)disk.f_bavail * (double)disk.f_frsize);
	if (bytes <= limit)
		return true;
	tb_error_cause(err, "the workspace files would take %s in %s, where the limit is %s",
		       tb_show_bytes(bytes).text, temporary_folder(), tb_show_bytes(limit).text);
	return tb_fail_fix(err, "choose fewer threads, or set TMPDIR to a folder with more room");
}

static void *map_file(size_t bytes, struct tb_error *err)
{
	const char *folder = temporary_folder();
	int fd = open_temporary(folder);
	void *mapped = MAP_FAILED;
	if (fd >= 0 && write_zeros(fd, bytes))
		mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped == MAP_FAILED) {
		tb_error_cause(err, "cannot make a workspace file of %s in %s: %s",
			       tb_show_bytes((double)bytes).text, folder, strerror(errno));
		tb_error_fix(err, "set TMPDIR to a folder with room, or choose a smaller capacity");
	}
	if (fd >= 0)
		close(fd);
	return mapped == MAP_FAILED ? NULL : mapped;
}

bool tb_workspace_open(struct tb_workspace *workspace, const struct tb_workspace_options *options,
		       struct tb_error *err)
{
	*workspace = (struct tb_workspace){ .options = *options };
	if (options->capacity == 0)
		return true;
	if (options->in_file)
		workspace->arena = map_file(options->capacity, err);
	else
		workspace->arena = from_heap(options, options->capacity, err);
	return workspace->arena != NULL;
}

static enum tb_bytes_kind overflow_kind(const struct tb_workspace *workspace)
{
	return workspace->options.cyclic ? TB_PINNED : TB_SPILLED;
}

size_t tb_workspace_padded(size_t bytes)
{
	return (bytes + TB_WORKSPACE_ALIGNMENT - 1) / TB_WORKSPACE_ALIGNMENT *
	       TB_WORKSPACE_ALIGNMENT;
}

void *tb_workspace_allocate(struct tb_workspace *workspace, size_t bytes, struct tb_error *err)
{
	size_t padded = tb_workspace_padded(bytes);
	workspace->asked += padded;
	workspace->capacity_needed = TB_MAX(workspace->capacity_needed, workspace->asked);
	if (workspace->arena && padded <= workspace->options.capacity - workspace->used) {
		hold(workspace, TB_IN_ARENA, padded);
		workspace->used += padded;
		return workspace->arena + workspace->used - padded;
	}
	void *memory = from_heap(&workspace->options, bytes, err);
	if (!memory)
		return NULL;
	*TB_PUSH(&workspace->blocks) = (struct tb_heap_block){ memory, bytes, workspace->cycle };
	hold(workspace, overflow_kind(workspace), bytes);
	if (workspace->arena)
		workspace->spills++;
	return memory;
}

void tb_workspace_end_cycle(struct tb_workspace *workspace)
{
	size_t kept = 0;
	workspace->cycle++;
	workspace->held[TB_IN_ARENA] -= workspace->used;
	workspace->used = 0;
	workspace->asked = 0;
	TB_EACH(block, &workspace->blocks) {
		if (workspace->options.cyclic && workspace->cycle - block->cycle <= CYCLES_PINNED) {
			workspace->blocks.items[kept++] = *block;
			continue;
		}
		to_heap(&workspace->options, block->memory);
		workspace->held[overflow_kind(workspace)] -= block->bytes;
	}
	workspace->blocks.count = kept;
}

void tb_workspace_close(struct tb_workspace *workspace)
{
	for (int cycle = 0; cycle <= CYCLES_PINNED; cycle++)
		tb_workspace_end_cycle(workspace);
	if (workspace->arena && workspace->options.in_file)
		munmap(workspace->arena, workspace->options.capacity);
	else if (workspace->arena)
		to_heap(&workspace->options, workspace->arena);
	free(workspace->blocks.items);
	workspace->blocks.items = NULL;
	workspace->arena = NULL;
}
