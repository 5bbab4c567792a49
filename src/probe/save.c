#include "probe/save.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "os/file.h"
#include "os/write.h"
#include "probe/cpu/sysfs.h"
#include "probe/cpu/x86_identity.h"
#include "probe/gpus.h"
#include "util/fields.h"
#include "util/number.h"

#define VERSION_FILE "/tbench/format_version"
#define SYSTEM "/sys/devices/system/"

enum { SAVED_VERSION = 1 };
/* How many folders nftw() may hold open. */
enum { MAX_OPEN_FOLDERS = 16 };

/* What tbench and hwloc read. Each file is saved from every matching folder that has it. */
static const struct {
	const char *folders, *files;
} system_files[] = {
	{ "/proc", "cpuinfo meminfo loadavg hwloc-nofile-info" },
	{ "/proc/driver/nvidia/gpus/*", "numa_status" },
	{ "/proc/self", "status cgroup cpuset limits uid_map" },
	{ "/sys/devices/cpu_*", "cpus" },
	{ SYSTEM "cpu", "online possible present isolated" },
	{ SYSTEM "cpu/cpu[0-9]*",
	  "online cpu_capacity acpi_cppc/highest_perf regs/identification/midr_el1 "
	  "cpufreq/cpuinfo_max_freq cpufreq/scaling_governor cpufreq/scaling_driver" },
	{ SYSTEM "cpu/cpu[0-9]*/topology",
	  "core_cpus thread_siblings package_cpus core_siblings die_cpus cluster_cpus "
	  "book_siblings drawer_siblings core_id physical_package_id die_id cluster_id book_id "
	  "drawer_id core_cpus_list thread_siblings_list package_cpus_list core_siblings_list" },
	{ SYSTEM "cpu/cpu[0-9]*/cache/index[0-9]*",
	  "shared_cpu_map shared_cpu_list level type size" },
	{ SYSTEM "node", "online" },
	{ SYSTEM "node/node[0-9]*", "cpumap cpulist meminfo distance" },
};

static const struct {
	const char *controller, *files;
} cgroup_files[] = {
	{ "cpu", "cpu.max cpu.cfs_quota_us cpu.cfs_period_us cpu.stat cpu.shares cpu.weight" },
	{ "cpuset", "cpuset.cpus.effective cpuset.effective_cpus cpuset.cpus effective_cpus cpus" },
	{ "memory", "memory.max memory.limit_in_bytes" },
	{ "pids", "pids.max pids.current" },
};

struct saver {
	const char *from, *to;
	struct tb_error *err;
	bool failed;
};

static bool write_line(const char *file, const char *text, struct tb_error *err)
{
	char *folder = tb_folder_name(file);
	bool made = tb_make_folders(folder, err);
	free(folder);
	return made && tb_append_file(file, text, err) && tb_append_file(file, "\n", err);
}

/* Writes nothing for NULL, after a failure, or if the file has been saved already. */
static void save_text(struct saver *saver, const char *path, const char *text)
{
	if (!text || saver->failed)
		return;
	char *file = tb_format("%s%s", saver->to, path);
	if (access(file, F_OK) != 0 && !write_line(file, text, saver->err))
		saver->failed = true;
	free(file);
}

static void save_and_free(struct saver *saver, const char *path, char *text)
{
	save_text(saver, path, text);
	free(text);
}

/* `files` has spaces between its names. */
static void copy_files(struct saver *saver, const struct tb_strings *folders, const char *files)
{
	TB_EACH(folder, folders) {
		TB_EACH_PART(name, files, " ") {
			char *path = tb_format("%s/%s", *folder, name);
			/* A tree from elsewhere must not make us write outside the new folder. */
			if (!tb_has_word(path, "/", ".."))
				save_and_free(saver, path, tb_root_read(saver->from, "%s", path));
			free(path);
		}
	}
}

/* The other mounts are of no use to probe, and can name private paths. */
static void copy_cgroup_mounts(struct saver *saver, const char *path)
{
	char *mounts = tb_root_read(saver->from, "%s", path);
	if (!mounts)
		return;
	struct tb_text kept = { 0 };
	TB_EACH_PART(line, mounts, "\n")
		if (tb_has_word(line, " ", "cgroup") || tb_has_word(line, " ", "cgroup2") ||
		    tb_has_word(line, " ", "cpuset"))
			tb_text_add(&kept, "%s\n", line);
	free(mounts);
	save_and_free(saver, path, tb_text_take(&kept));
}

static void copy_cgroups(struct saver *saver)
{
	struct tb_cgroup_files files = tb_cgroup_files_read(saver->from, "/proc/self");
	for (size_t i = 0; i < TB_COUNT(cgroup_files); i++) {
		struct tb_cgroup group = tb_cgroup_find(&files, cgroup_files[i].controller);
		copy_files(saver, &group.levels, cgroup_files[i].files);
		tb_strings_free(&group.levels);
	}
	tb_cgroup_files_free(&files);
	copy_cgroup_mounts(saver, "/proc/self/mountinfo");
	copy_cgroup_mounts(saver, "/proc/mounts");
}

static char *cpuid_text(const struct tb_machine *machine)
{
	if (*machine->root)
		return tb_root_read(machine->root, TB_SAVED_CPUID);
	struct tb_cpuid_dump dump = { 0 };
	hwloc_bitmap_t online = tb_topology_online(&machine->topology);
	tb_x86_capture(online, &dump);
	char *text = dump.cpus.count ? tb_cpuid_print(&dump) : NULL;
	hwloc_bitmap_free(online);
	tb_cpuid_free(&dump);
	return text;
}

/* What this machine tells through system calls and instructions instead of files. */
static void save_other_facts(struct saver *saver, const struct tb_machine *machine)
{
	save_text(saver, "/proc/sys/kernel/hostname", machine->topology.hostname);
	save_text(saver, "/proc/sys/kernel/osrelease", machine->topology.kernel);
	save_text(saver, "/proc/sys/kernel/arch", machine->topology.architecture);
	save_and_free(saver, TB_SAVED_CPUID, cpuid_text(machine));
	double tasks = tb_count_user_tasks(machine->root, getuid());
	if (!isnan(tasks))
		save_text(saver, TB_SAVED_USER_TASKS, tb_show_exact(tasks).text);
	if (TB_PRESENT(machine->cuda))
		save_and_free(
			saver, TB_SAVED_GPUS,
			tb_json_print_and_free(tb_record_write(&tb_cuda_type, &machine->cuda)));
	save_and_free(saver, VERSION_FILE, tb_format("%d", SAVED_VERSION));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

static bool move_into_place(const char *draft, const char *folder, struct tb_error *err)
{
	if (rename(draft, folder) == 0)
		return true;
	tb_error_cause(err, "cannot save to %s: %s", folder, strerror(errno));
	return tb_fail_fix(err, "name a folder that does not exist yet");
}

bool tb_machine_save(const struct tb_machine *machine, const char *folder, struct tb_error *err)
{
	if (!machine->root) {
		tb_error_cause(err, "only a Linux machine, or a tree of one, can be saved");
		return tb_fail_fix(err, "keep the report instead, with -o FILE");
	}
	size_t length = strlen(folder);
	while (length > 1 && folder[length - 1] == '/')
		length--;
	char *draft = tb_format("%.*s.partial-%ld", (int)length, folder, (long)getpid());
	struct saver saver = { .from = machine->root, .to = draft, .err = err };
	for (size_t i = 0; i < TB_COUNT(system_files); i++) {
		struct tb_strings folders = { 0 };
		tb_root_glob(machine->root, system_files[i].folders, &folders);
		copy_files(&saver, &folders, system_files[i].files);
		tb_strings_free(&folders);
	}
	copy_cgroups(&saver);
	save_other_facts(&saver, machine);
	bool saved = !saver.failed && move_into_place(draft, folder, err);
	if (!saved)
		nftw(draft, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(draft);
	return saved;
}

bool tb_check_saved_version(const char *root, struct tb_error *err)
{
	double version = tb_root_number(root, VERSION_FILE);
	if (isnan(version) || version <= SAVED_VERSION)
		return true;
	tb_error_cause(err, "it was saved in format version %g, and this tbench reads up to %d",
		       version, SAVED_VERSION);
	return tb_fail_fix(err, "upgrade tbench");
}
