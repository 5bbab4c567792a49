#include "targets.h"

#include <math.h>
#include <stdio.h>

#include "advice/advice.h"
#include "cli/hosts.h"
#include "export.h"
#include "judge/compare.h"
#include "judge/fleet.h"
#include "os/file.h"
#include "probe/cpu/x86_topology.h"
#include "probe/limits/cgroup.h"
#include "probe/limits/launcher.h"
#include "process/proc_stat.h"
#include "render/formats.h"
#include "report/read.h"
#include "run/bounds.h"
#include "run/figure.h"
#include "stack/go_table.h"
#include "stack/java.h"
#include "stack/python.h"
#include "stack/space.h"
#include "stack/x86.h"
#include "trace/trace.h"
#include "util/filter.h"
#include "util/list.h"
#include "util/number.h"
#include "util/secrets.h"
#include "util/shell.h"
#include "util/unicode.h"

#define REQUIRE(condition) \
	((condition) ? (void)0 : (fputs("broken: " #condition "\n", stderr), abort()))

static void hosts(const char *text)
{
	struct tb_error err = { 0 };
	struct tb_strings names = { 0 };
	REQUIRE(tb_parse_hosts(text, &names, &err) ||
		(names.count == 0 && err.cause[0] && err.fix[0]));
	TB_EACH(name, &names)
		REQUIRE(**name && !strpbrk(*name, " \t\r\n"));
	tb_strings_free(&names);
}

static void secrets(const char *text)
{
	struct tb_secrets found = { 0 };
	struct tb_strings words = { 0 };
	char *masked = tb_format("%s Zq7wX9vKpL3m", text);
	tb_strings_add(&words, text);
	tb_strings_add(&words, "--token=Zq7wX9vKpL3m");
	tb_learn_command(&found, &words);
	tb_mask(&found, &masked);
	REQUIRE(!tb_ends_with(masked, " Zq7wX9vKpL3m"));
	tb_secrets_free(&found);
	tb_strings_free(&words);
	free(masked);
}

static void figures(const char *text)
{
	struct tb_error err = { 0 };
	struct tb_figure_reading reading = { 0 };
	regex_t *pattern = tb_regex_compile("took ([^ ]+)", &err);
	enum tb_search found = tb_find_figure(pattern, "ms", text, &reading, &err);
	REQUIRE(found != TB_FOUND || isfinite(reading.value));
	REQUIRE(found != TB_REFUSED || err.cause[0]);
	free(reading.doubt);
	tb_regex_free(pattern);
}

static void limits(const char *text)
{
	struct tb_error err = { 0 };
	struct tb_bounds bounds = { 0 };
	REQUIRE(tb_bounds_add(&bounds, text, &err) || (err.cause[0] && err.fix[0]));
	TB_EACH(bound, &bounds)
		REQUIRE(isfinite(bound->value) || err.cause[0]);
	tb_bounds_free(&bounds);
}

/* Whatever the quotes around its placeholder, a value stands only in the variables at the start. */
static void shell_lines(const char *text)
{
	static const char value[] = "$(touch x)";
	struct tb_dict values = { 0 };
	tb_dict_set_text(&values, "v", value);
	char *line = tb_shell_substitute(&values, text);
	for (const char *at = line; !strstr(text, "touch") && (at = strstr(at, value)); at++)
		REQUIRE(at - line > 2 && tb_after(at - 2, "='$(touch x)'; "));
	free(line);
	tb_dict_free(&values);
}

static void lists(const char *text)
{
	struct tb_error err = { 0 };
	struct tb_strings values = { 0 }, numbers = { 0 };
	bool valid = tb_list_split(text, &values, &err);
	uint64_t number;
	TB_EACH(value, &values)
		valid = valid && tb_list_expand(*value, &numbers, &err);
	REQUIRE(valid ? numbers.count > 0 : err.cause[0] && err.fix[0]);
	REQUIRE(numbers.count <= TB_MAX_LIST_VALUES);
	TB_EACH(each, &numbers)
		REQUIRE(tb_parse_whole(*each, &number));
	tb_strings_free(&values);
	tb_strings_free(&numbers);
	hwloc_bitmap_t cpus = tb_cpuset_parse(text);
	REQUIRE(!cpus || (tb_cpuset_count(cpus) > 0 && hwloc_bitmap_last(cpus) < TB_MAX_CPUS));
	hwloc_bitmap_free(cpus);
	REQUIRE(!(tb_slurm_list_entry(text, 3) < 0));
}

/* A "|" parts the membership from the mounts. */
static void cgroups(const char *text)
{
	char *copy = tb_strdup(text), *mounts = copy, *membership = strsep(&mounts, "|");
	struct tb_cgroup group =
		tb_cgroup_find(&(struct tb_cgroup_files){ membership, NULL, mounts }, "cpu");
	/* Each level lies inside the next, up to the mount point. */
	for (size_t i = 1; i < group.levels.count; i++)
		REQUIRE(tb_after(tb_after(group.levels.items[i - 1], group.levels.items[i]), "/"));
	tb_strings_free(&group.levels);
	free(copy);
}

static void proc_lines(const char *text)
{
	struct tb_proc_stat stat;
	REQUIRE(!tb_parse_proc_stat(text, &stat) ||
		(stat.cpu >= 0 && stat.rss_pages >= 0 && strlen(stat.name) < sizeof(stat.name)));
	struct tb_space space = { 0 };
	tb_space_take_maps(&space, text);
	TB_EACH(mapping, &space.mappings)
		REQUIRE(*mapping->path && !strchr(mapping->path, '\n'));
	tb_space_free(&space);
	char *value = tb_field_text(text, "Uid");
	REQUIRE(!value || !strchr(value, '\n'));
	free(value);
}

/* It reads nothing beyond the bytes that it is given, which the sanitizer checks. */
static void machine_code(const char *text)
{
	size_t length = strlen(text);
	uint8_t *code = memcpy(tb_alloc(length + 1, 1), text, length + 1);
	for (size_t at = 0; at < length; at++)
		REQUIRE(!tb_x86_is_spin_loop(code, length, at) || length > TB_CALL_BYTES);
	free(code);
}

static void thread_dumps(const char *text)
{
	struct tb_code_store store = { 0 };
	struct tb_java_threads threads = tb_parse_thread_dump(text, &store);
	TB_EACH(thread, &threads)
		TB_EACH(frame, &thread->frames)
			REQUIRE(frame->function && frame->path);
	tb_java_threads_free(&threads);
	tb_code_store_free(&store);
}

/* A text holds no zero byte, so a full stop stands for one. Nothing beyond the bytes is read. */
static void line_tables(const char *text)
{
	enum { FIRST_MINOR = 9, LAST_MINOR = 11, ADDRESSES = 64 };
	size_t length = strlen(text);
	uint8_t *bytes = tb_alloc(TB_MAX(length, 1), 1);
	for (size_t i = 0; i < length; i++)
		bytes[i] = text[i] == '.' ? 0 : (uint8_t)text[i];
	struct tb_go_table table = tb_go_table_of(bytes, length, 0);
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		struct tb_frame_rule rule;
		REQUIRE(!tb_go_frame_rule(&table, address, &rule) || rule.end > address);
		tb_go_line_at(&table, address);
		for (unsigned minor = FIRST_MINOR; minor <= LAST_MINOR; minor++)
			tb_python_line_at(minor, bytes, length, address);
	}
	free(bytes);
}

static void cpuid_dumps(const char *text)
{
	struct tb_cpuid_dump dump = { 0 };
	struct tb_topology topology = { 0 };
	if (tb_cpuid_parse(text, &dump, &(struct tb_error){ 0 })) {
		tb_x86_topology(&dump, &topology);
		REQUIRE(topology.cpus.count == dump.cpus.count && topology.cores >= 1 &&
			topology.cores <= dump.cpus.count);
		REQUIRE(tb_topology_cores_of_kind(&topology, TB_PERFORMANCE) >= 1);
	}
	tb_topology_free(&topology);
	tb_cpuid_free(&dump);
}

static void render_every_way(const struct tb_report *report)
{
	for (const struct tb_format *format = tb_formats; format->name; format++) {
		char *text = format->render(
			     report, &(struct tb_terminal){ .unicode = true, .columns = 40 }),
		     *valid = tb_utf8_valid(text);
		REQUIRE(tb_equal(text, valid));
		REQUIRE(!strchr(text, '\033') &&
			(format->render != tb_render_html || !strstr(text, "<script")));
		free(valid);
		free(text);
	}
}

/* What can be read can be shown and written again, and is never slower than itself. */
static void reports(const char *text)
{
	struct tb_error err = { 0 };
	struct tb_report *report = tb_report_parse(text, &err);
	REQUIRE(report || (err.cause[0] && err.fix[0]));
	if (!report)
		return;
	struct tb_report *sides[] = { report, report };
	struct tb_reports both = { sides, TB_COUNT(sides) };
	struct tb_report *outcomes[3];
	struct tb_rules rules = { .margin = 0.05, .level = TB_LEVEL };
	for (size_t i = 0; i < TB_COUNT(outcomes); i++)
		outcomes[i] = tb_report_new(TB_COMPARE_REPORT, NULL, NULL);
	render_every_way(report);
	tb_compare(&both, &rules, outcomes[0]);
	tb_compare_fleet(&both, &(struct tb_strings){ 0 }, &rules, outcomes[1]);
	REQUIRE(outcomes[0]->gate.status != TB_GATE_FAIL &&
		outcomes[1]->gate.status != TB_GATE_FAIL);
	render_every_way(outcomes[0]);
	rules.by = "threads";
	tb_compare_by(report, &rules, outcomes[2]);
	for (size_t i = 0; i < TB_COUNT(outcomes); i++)
		tb_report_free(outcomes[i]);
	tb_report_free(report);
}

/* Every moment of a GPU's steady part is either busy or has a cause. */
static void check_trace(const struct tb_trace_file *file, bool also_render)
{
	struct tb_error err = { 0 };
	struct tb_traced_job job = { 0 };
	/* Twice, as two ranks. */
	bool is_read = tb_add_trace(&job, file, &err);
	is_read = is_read && tb_add_trace(&job, file, &err);
	struct tb_report *report = tb_finish_job(&job);
	REQUIRE(is_read || (err.cause[0] && err.fix[0]));
	if (!is_read) {
		tb_report_free(report);
		return;
	}
	TB_EACH(device, &report->trace.devices) {
		double sum = device->steady.busy_share;
		TB_EACH(idle, &device->steady.idle)
			sum += idle->share;
		REQUIRE(device->steady.span_ns == 0 || fabs(sum - 1) < 1e-6);
	}
	tb_advise(report, TB_ON_TRACE);
	if (also_render)
		render_every_way(report);
	tb_report_free(report);
}

static void traces(const char *text)
{
	check_trace(&(struct tb_trace_file){ "trace", NULL, text }, true);
}

#ifdef TB_HAVE_SQLITE
static void exports(const char *text)
{
	char *path = write_export(text);
	struct tb_input *input = tb_input_open(path, &(struct tb_error){ 0 });
	REQUIRE(input);
	/* Rendering would take most of the time, and the other source covers it. */
	check_trace(&(struct tb_trace_file){ path, input, tb_input_head(input) }, false);
	tb_input_close(input);
	remove(path);
	free(path);
}
#endif

const struct fuzz_target fuzz_targets[] = {
	{ "lists", "1-8,2Ki-1Mi:x2, 7,2(x3)", lists },
	{ "hosts", "n[01-03,7] a,b # c\nd slots=2\ne:4\n", hosts },
	{ "cgroups",
	  "3:cpu,cpuacct:/a/b/c\n0::/x|30 25 0:26 /a /c\\040g rw - cgroup cgroup rw,cpu\nnone /u "
	  "cgroup2 rw 0 0",
	  cgroups },
	{ "proc",
	  "7 (a) b) S 1 7 7 0 -1 4 10 0 0 0 14 15\nUid:\t5\n20-30 r-xp 0 0:0 1 /l/libgomp.so.1",
	  proc_lines },
	{ "x86", "......\x39\x07\x74\x02\x38\x44\x24\x08\x75\x7f.....................",
	  machine_code },
	{ "java",
	  "\"pool-1\" #20 [77] prio=5 tid=0x7f nid=77 waiting for monitor entry  [0x7f]\n"
	  "   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat a.B.c(B.java:6)\n"
	  "\t- waiting to lock <0x1> (a java.lang.Object)\n"
	  "\tat java.lang.Thread.run(java.base@17/Thread.java:833)\n\n"
	  "Found one Java-level deadlock:\n\"pool-1\":\n  waiting to lock monitor 0x1\n",
	  thread_dumps },
	{ "lines",
	  "\xf1\xff\xff\xff..\x01\x08\x01.......\x01...............H.......H.......H.......H......."
	  "P.......\x02\x20\x04\x20........\x10...\x40...........\x01...\x01...\x01...\x01...\x01"
	  "...........................",
	  line_tables },
	{ "cpuid",
	  "Logical CPU #0\nCPUID 00000000: 0000001A-756E6547-6C65746E-49656E69\nCPUID 00000001: "
	  "00090672-00800800-7FFAFBFF-BFEBFBFF\n"
	  "intel_fn4[0]=FC004121 02C0003F 0000003F 00000000\nCPUID 0000000B: "
	  "00000001-00000002-00000100-00000000 [SL 00]\n",
	  cpuid_dumps },
	{ "report",
	  "{\"format\":\"tbench\",\"format_version\":1,\"kind\":\"run\",\"results\":[{\"id\":\"a/"
	  "threads=1\",\"status\":\"ok\",\"unit\":\"ns\","
	  "\"better\":\"lower\",\"axes\":{\"threads\":1},\"samples\":[1,2,3,4,5,6]},{\"id\":\"a/"
	  "threads=2\",\"status\":\"ok\",\"better\":\"lower\",\"axes\":{\"threads\":2},\"samples\":"
	  "[1]}]}",
	  reports },
	{ "hyperfine",
	  "{\"results\":[{\"command\":\"a\",\"times\":[0,1.5],\"exit_codes\":[0,0],\"parameters\":{"
	  "\"threads\":\"2\"}}]}",
	  reports },
	{ "figure", "took 1,234.5 ms\n\033[32mtook 1m3.5s\033[0m\rtook -1.5e+06us", figures },
	{ "secret", "mysql -pabcd --api-key 'a b,c%2F' x://u:p/w@h \"pw\": Bearer 1234 -u a:bcde",
	  secrets },
	{ "limit", "p99<=1.5e2ms", limits },
	{ "shell", "a {v} \"$(b '{v}' \\\" ${v}) {v}\" {w", shell_lines },
	{ "gbench",
	  "{\"benchmarks\":[{\"name\":\"a\",\"run_type\":\"aggregate\",\"aggregate_name\":\"mean\","
	  "\"real_time\":2,\"x\":NaN},{\"name\":\"b\",\"real_time\":1,\"time_unit\":\"us\"}]}",
	  reports },
	{ "hyperfine2",
	  "{\"results\":[{\"command\":\"a 11\",\"parameters\":{\"threads\":{\"value\":\"1\"}},"
	  "\"measurements\":[{\"time_wall_clock\":{\"value\":1,\"unit\":\"second\"},\"exit_code\":"
	  "0}]},"
	  "{\"command\":\"a 12\",\"parameters\":{\"threads\":\"2\"},\"mean\":2}]}",
	  reports },
	{ "nvbench",
	  "{\"devices\":[{\"name\":\"g\"}],\"benchmarks\":[{\"name\":\"a\",\"states\":[{\"device\":"
	  "1,"
	  "\"axis_values\":[{\"name\":\"n\",\"value\":\"2\"}],\"summaries\":[{\"tag\":"
	  "\"nv/cold/time/gpu/mean\",\"data\":[{\"name\":\"value\",\"value\":\"1e-3\"}]}]}]}]}",
	  reports },
	{ "llama",
	  "{\"n_prompt\":8,\"n_gen\":0,\"poll\":1,\"test_time\":\"2024-01-02T03:04:05Z\",\"avg_"
	  "ts\":2}\n"
	  "{\"n_prompt\":8,\"n_gen\":4,\"poll\":0,\"n_threads\":2,\"samples_ts\":[1,2]}\n",
	  reports },
	{ "go",
	  "goos: linux\npkg: a/b\ncpu: c\nUnit x better=higher\n"
	  "BenchmarkA/n=1/z-2 \t 10\t 1.5 ns/op\t 3 MB/s\t 0 B/op\t 2 x\n"
	  "BenchmarkB \tsaid\n 10\t 7 ns/op\n--- FAIL: BenchmarkC\nFAIL\ta/b\t0.1s\n",
	  reports },
	{ "trace",
	  "{\"traceEvents\":["
	  "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::item\",\"ts\":1,\"dur\":9},"
	  "{\"ph\":\"X\",\"cat\":\"Operator\",\"name\":\"DataLoader\",\"ts\":11,\"dur\":2},"
	  "{\"ph\":\"X\",\"cat\":\"Runtime\",\"name\":\"cudaFree\",\"ts\":2,\"dur\":6},"
	  "{\"ph\":\"X\",\"cat\":\"Runtime\",\"name\":\"cudaLaunch\",\"ts\":15,\"dur\":1,\"args\":{"
	  "\"correlation\":2}},"
	  "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"nccl\",\"ts\":3.5,\"dur\":4},"
	  "{\"ph\":\"X\",\"cat\":\"Memcpy\",\"name\":\"Pageable\",\"ts\":17,\"dur\":4,\"args\":{"
	  "\"correlation\":2,\"stream\":3}}]}",
	  traces },
#ifdef TB_HAVE_SQLITE
	{ "nsight",
	  "0 1 cudaLaunchKernel_v7\n0 2 ncclAllReduce\n0 3 step\n0 4 cudaMemcpy\n"
	  "1 20 90 1 7 0 0 1 200 1 1\n1 91 99 2 8 0 0 2 1 1 1\n1 95 99 2 8 1 16777216 2 1 1 1\n"
	  "2 120 130 4 7 0 0\n3 100 110 3 8 0 0 64 1 0 2\n4 10 12 5 1 1\n4 13 15 5 2 1\n"
	  "4 16 111 5 3 4\n5 14 14 9 8 0 0 2\n6 5 140 5 59 3\n7 0 7 3\n8 0 g 100 2\n9 0 0 0\n",
	  exports },
#endif
	{ 0 },
};

void fuzz_feed(const struct fuzz_target *target, const char *bytes, size_t length)
{
	char *text = tb_decode_text(bytes, length);
	if (text)
		target->run(text);
	free(text);
}
