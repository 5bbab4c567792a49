#include "cli/options.h"

#include <stddef.h>

#include "probe/shares.h"

#define FIELD(name) .offset = offsetof(struct tb_args, name)

enum {
	MEASURING = TB_RUN | TB_TUNE,
	REPORTING = TB_TUNE | TB_WATCH | TB_PROBE | TB_RUN | TB_COMPARE | TB_SHOW,
	JUDGING = TB_RUN | TB_COMPARE,
	WITH_ROWS = TB_RUN | TB_COMPARE | TB_SHOW
};

/* clang-format off */
const struct tb_option tb_options[] = {
	{ "--print", "WHAT", TB_PROBE, tb_parse_text,
	  "print only the thread count, the settings or the CPUs, for scripts",
	  FIELD(print), .choices = "threads,env,cpus",
	  .more = "env is shell lines with exec's settings, and cpus is a list for each worker." },
	{ "--workers", "N", TB_PROBE, tb_parse_count,
	  "split the budget among N copies of the program", FIELD(workers),
	  .fallback = "1", .min = 1, .max = TB_MAX_WORKERS },
	{ "--workers", "N", TB_EXEC, tb_parse_count,
	  "split the budget among N copies; by default the launcher's ranks on this node, else 1",
	  FIELD(workers), .min = 1, .max = TB_MAX_WORKERS },
	{ "--worker", "I", TB_PROBE | TB_EXEC, tb_parse_count,
	  "use the share of worker I of --workers, from 0", FIELD(worker), .max = TB_MAX_WORKERS,
	  .more = "Without it, exec takes the local rank that its launcher gave it, and thread "
	  "counts are otherwise those of the smallest share." },
	{ "--pin", NULL, TB_EXEC, tb_parse_flag,
	  "also bind the program to the CPUs of its share", FIELD(pin) },
	{ "--tuned", "REPORT", TB_EXEC, tb_parse_text,
	  "apply the settings that tune or run found, and no others", FIELD(tuned),
	  .more = "Those are its variables, its CPUs, and its values for the command's "
	  "placeholders. There is a warning if the report is from a different machine, or its "
	  "answer was not confirmed. It prints what it sets, and leaves out what could choose "
	  "which code runs, such as a path." },
	{ "--save", "DIR", TB_PROBE, tb_parse_text,
	  "save the files that probe reads in a new folder, for --sysroot", FIELD(save) },

	{ "--time", "SECONDS", TB_TUNE, tb_parse_number,
	  "the longest that the whole search may take", FIELD(time),
	  .fallback = "120", .unit = "s", .min = 0.001, .max = 1e7 },
	{ "--quick", NULL, TB_RUN, tb_parse_flag,
	  "measure only what the machine's card needs, in about ten seconds", FIELD(plan.quick),
	  .more = "That time is for a small machine, and the ids are the usual ones. Unless "
	  "--rounds is given, each case gets seven rounds, and spare time goes to those that "
	  "decide an answer." },
	{ "--details", NULL, TB_RUN | TB_COMPARE | TB_SHOW, tb_parse_flag,
	  "after the suite's card or the machines' ranking, print every table", FIELD(details),
	  .more = "Naming a benchmark, --filter, --by, or sweeping an axis other than threads, "
	  "streams and backend also prints tables." },
	{ "--threads", "LIST", TB_TUNE, tb_parse_shorthand,
	  "one count for all runtimes, to try in place of their own; start it with inherit",
	  .axis = TB_THREADS },
	{ "--threads", "LIST", TB_RUN, tb_parse_shorthand,
	  "thread counts, auto, max or, for a command, inherit; by default several, up to max",
	  .axis = TB_THREADS, .more = "auto is the budget for tightly coupled compute, max that "
	  "for independent tasks, and inherit sets no thread variable. The default has the powers "
	  "of two, auto, max, and the numbers of allowed cores in a cache group, of the "
	  "performance kind, in a socket and in all; for a command, also inherit." },
	{ "--streams", "LIST", TB_RUN, tb_parse_shorthand,
	  "sizes of the stream pool", .axis = TB_STREAMS },
	{ "--backend", "LIST", TB_RUN, tb_parse_shorthand,
	  "back ends; one that is named must work", .axis = TB_BACKEND, .choices = "cpu,cuda",
	  .more = "If it is not available, the exit status is 3." },
	{ "--axis", "NAME=LIST", MEASURING, tb_parse_axis,
	  "the values of any axis", .repeats = true, .more = "In a command, {NAME} is replaced by "
	  "the value, and only the axes threads, placement and workers have a built-in meaning." },
	{ "--env", "NAME=LIST", MEASURING, tb_parse_env,
	  "set an environment variable to each value in turn, as an axis", .repeats = true,
	  .more = "Ids call it env.NAME if NAME is also an axis of the benchmark, or is threads, "
	  "placement or workers. A list such as LD_PRELOAD is added to." },
	{ "--iter", "N", TB_RUN, tb_parse_shorthand,
	  "for launch: tasks submitted from outside in each repeat; by default, what fills 2.5 ms",
	  .axis = "iter", .more = "That default is called auto, and is at most 100000." },
	{ "--warmup-iter", "N", TB_RUN, tb_parse_shorthand,
	  "for launch: tasks submitted before the timing starts", .axis = "warmup-iter",
	  .more = "The default is 10." },
	{ "--benchmark-iter", "N", TB_RUN, tb_parse_shorthand,
	  "for launch: timed repeats in each observation", .axis = "benchmark-iter",
	  .more = "The default is 3." },
	{ "--rounds", "N", TB_RUN, tb_parse_count,
	  "observations of each case", FIELD(rounds), .fallback = "10", .min = 1, .max = 100000 },
	{ "--timeout", "SECONDS", MEASURING, tb_parse_number,
	  "the limit for one observation", FIELD(timeout),
	  .fallback = "120", .command_fallback = "3600", .unit = "s", .min = 0.001, .max = 1e7,
	  .more = "If given, it also limits a server's time to become ready (default: 60s) and to "
	  "shut down (default: 30s)." },
	{ "--timeout", "SECONDS", TB_PROBE, tb_parse_number,
	  "how long to wait for the GPU driver", FIELD(driver_timeout),
	  .fallback = "60", .unit = "s", .min = 0.001, .max = 1e7 },
	{ "--cuda-path", "DIR", TB_RUN | TB_PROBE, tb_parse_cuda_path,
	  "look here first for the CUDA driver, NVML, cuBLAS and cuDNN", .repeats = true },
	{ "--list", NULL, TB_RUN, tb_parse_flag,
	  "print the ids of the cases, and measure nothing", FIELD(list),
	  .more = "For a saved machine, also say how long they would take. run takes --sysroot, "
	  "--topology and --cpuid only with this." },
	{ "--sysroot", "DIR", TB_PROBE | TB_RUN, tb_parse_text,
	  "use a folder from probe --save instead of this machine", FIELD(source.sysroot),
	  .more = "Environment variables are still the caller's." },
	{ "--topology", "XML", TB_PROBE | TB_RUN, tb_parse_text,
	  "use the machine that a file from lstopo describes", FIELD(source.topology) },
	{ "--cpuid", "FILE", TB_PROBE | TB_RUN, tb_parse_text,
	  "use the CPU that a dump from AIDA64 or libcpuid describes", FIELD(source.cpuid) },

	{ "--name", "TEXT", MEASURING, tb_parse_text,
	  "start the ids with TEXT instead of \"command\"", FIELD(program.name),
	  .may_be_empty = true },
	{ "--workers", "LIST", MEASURING, tb_parse_shorthand,
	  "how many copies of the command run at once", .axis = TB_WORKERS,
	  .more = "In the command, {worker} is replaced by each one's number." },
	{ "--metric", "NAME:UNIT:lower|higher=REGEX", MEASURING, tb_parse_metric,
	  "use a figure that the command prints instead of its wall time", .repeats = true,
	  .more = "The figure is the first group of REGEX, in the last line that matches. lower or "
	  "higher says which is better. A number may have commas between its thousands, an "
	  "exponent, colours, or units of time as in 1m3.5s. A match that would cut a number in "
	  "two is refused." },
	{ "--metric-from", "TOOL", MEASURING, tb_parse_metric_source,
	  "make a row of each benchmark in a Google Benchmark suite", .choices = "gbench" },
	{ "--limit", "NAME<=VALUE", MEASURING, tb_parse_limit,
	  "choose only among settings that keep a metric within this; also >=",
	  .repeats = true,
	  .more = "The median must be within it with 95% confidence. Quote it for the shell." },
	{ "--server", "LINE", MEASURING, tb_parse_text,
	  "a shell line that gets the settings, and stays up while the command loads it",
	  FIELD(program.server), .more = "{port} in either is a free loopback port. With {workers} "
	  "in the line, the server starts its own workers. Each trial has a new server." },
	{ "--ready", "REGEX", MEASURING, tb_parse_text,
	  "the server is ready when its output matches; by default, when {port} accepts",
	  FIELD(program.ready),
	  .more = "The default also waits until its start-up has stopped using the CPU." },
	{ "--warmup", "N", MEASURING, tb_parse_count,
	  "untimed runs before a case's first round", FIELD(program.warmup),
	  .fallback = "0", .max = 1000, .more = "With a server, they come before every trial." },
	{ "--prepare", "COMMAND", MEASURING, tb_parse_text,
	  "a shell line to run, untimed, before each run", FIELD(program.prepare) },
	{ "--show-output", NULL, MEASURING, tb_parse_flag,
	  "pass the command's output on to standard error", FIELD(program.show_output) },
	{ "--no-diagnosis", NULL, MEASURING, tb_parse_flag,
	  "leave out the untimed runs that are watched", FIELD(no_diagnosis),
	  .more = "run has two for each curve along the threads. Without them, tune tries one "
	  "thread count for all runtimes." },

	{ "--pid", "PID", TB_WATCH, tb_parse_count,
	  "watch a running process", FIELD(pid), .min = 1, .max = INT32_MAX,
	  .more = "The budget comes from its affinity mask, cgroup and environment." },
	{ "--duration", "SECONDS", TB_WATCH, tb_parse_number,
	  "stop watching after this long", FIELD(duration), .unit = "s", .min = 0.001, .max = 1e8,
	  .more = "A command is left to run until it ends." },
	{ "--interval", "MS", TB_WATCH, tb_parse_number,
	  "the time between samples; the default grows where sampling is costly", FIELD(interval),
	  .fallback = "50", .unit = "ms", .min = 1, .max = 3600000,
	  .more = "Stacks are read up to five times as often." },
	{ "--trace", "FILE", TB_WATCH, tb_parse_text,
	  "write a trace for Perfetto", FIELD(trace) },
	{ "--deep", NULL, TB_WATCH | MEASURING, tb_parse_flag,
	  "read stacks more often, with up to 5% of a CPU",
	  FIELD(deep), .more = "Timed runs are never watched." },

	{ "--gate", NULL, JUDGING, tb_parse_flag,
	  "exit with 1 for a slowdown, and 3 if that cannot be judged", FIELD(rules.gate),
	  .more = "In run, it needs --by or --baseline." },
	{ "--margin", "[REGEX=]PERCENT", WITH_ROWS, tb_parse_margin,
	  "the largest change that counts as no change", FIELD(rules.margin),
	  .fallback = "5", .unit = "%", .max = 10000, .repeats = true,
	  .more = "With REGEX, it holds for the rows whose ids match; the last such one counts." },
	{ "--judge", "LIST", WITH_ROWS, tb_parse_words,
	  "what of a command is judged; by default, its time", FIELD(rules.measures),
	  .choices = TB_MEASURE_WORDS, .more = "Its CPU time and its memory become rows whose ids "
	  "end in /measure=cpu and /measure=memory. time is also what --metric measures." },
	{ "--accept", "REGEX", JUDGING, tb_parse_accept,
	  "let the rows whose ids match be slower", .repeats = true,
	  .more = "If one is, the report starts a new level for it among the baselines." },
	{ "--margin", "PERCENT", TB_TUNE, tb_parse_percent,
	  "the largest change that counts as no change", FIELD(rules.margin),
	  .fallback = "5", .unit = "%", .max = 10000 },
	{ "--allow", "LIST", JUDGING, tb_parse_words,
	  "what the gate lets pass", FIELD(rules.allow), .choices = TB_ALLOW_WORDS, .repeats = true,
	  .more = "In that order, they mean that rows or nodes are missing, a run was interrupted, "
	  "the machines differ, no baseline is of this work on a matching machine, a row looks "
	  "twice as slow without proof, a row's unit or direction changed, and the machine or its "
	  "load can explain a slowdown." },
	{ "--by", "AXIS", JUDGING, tb_parse_text,
	  "compare a report's rows along this axis, with its first value as the base",
	  FIELD(rules.by), .more = "For hyperfine's results, command is an axis too." },
	{ "--max-rounds", "N", TB_RUN, tb_parse_count,
	  "with --by or --baseline: the most rounds for a row that is still open",
	  FIELD(max_rounds), .fallback = "160", .min = 1, .max = 100000 },
	{ "--baseline", "FILE|DIR", JUDGING, tb_parse_path,
	  "stored reports; those from the same kind of machine are the base", FIELD(baselines),
	  .repeats = true, .more = "In compare, they take the place of the first REPORT. Each "
	  "row is held to its oldest level since its last speed-up. run adds rounds to the rows that "
	  "are unresolved or look slower, and so may take twice as long. Keep five or more." },
	{ "--keep", NULL, JUDGING, tb_parse_keep,
	  "if the gate passes, add the report to the folder of --baseline", FIELD(keep),
	  .more = "It creates the folder, and with no baseline the gate passes. Of the reports that "
	  "it has kept for these rows on this kind of machine, the oldest 8 and the newest 24 stay, "
	  "and those around each step." },
	{ "--best-over", "LIST", TB_COMPARE, tb_parse_list,
	  "take each report at its own best along these axes", FIELD(best_over),
	  .more = "For example, each machine at its own best thread count." },
	{ "--price", "NAME=NUMBER", TB_COMPARE, tb_parse_price,
	  "a machine's price, to rank the machines by work for the money", .repeats = true,
	  .more = "NAME is a report's label, or its file's name without the extension. Give each "
	  "machine a price, in any one currency and for any one span of time." },
	{ "--fleet", NULL, TB_COMPARE, tb_parse_flag,
	  "judge each report, as one node, against the median of all", FIELD(fleet),
	  .more = "Where the nodes fall into groups, that is the median of the faster ones." },
	{ "--hosts", "FILE|LIST", TB_COMPARE, tb_parse_text,
	  "with --fleet: the nodes that should have reported", FIELD(hosts),
	  .more = "Give names with spaces or commas between them, Slurm's ranges such as "
	  "n[01-03,07], or a host file of Open MPI, MPICH, PBS, Grid Engine or LSF. - is standard "
	  "input." },

	{ "--filter", "REGEX", WITH_ROWS, tb_parse_filter,
	  "keep only the ids that match", .repeats = true, .more = "They match as stored "
	  "(build%2Fapp) or as typed (build/app), also for --exclude. A pattern that matches "
	  "nothing gets a warning, and with --strict, show fails if no row is left." },
	{ "--exclude", "REGEX", WITH_ROWS, tb_parse_exclude,
	  "drop the ids that match", .repeats = true },
	{ "--label", "TEXT", REPORTING & ~TB_SHOW, tb_parse_text,
	  "a name for the report", FIELD(label), .may_be_empty = true },
	{ "--format", "FORMAT", REPORTING, tb_parse_format,
	  "the format of standard output", FIELD(format),
	  .fallback = "text", .list_choices = tb_format_names },
	{ "--json", NULL, REPORTING, tb_parse_json,
	  "the same as --format json", FIELD(format) },
	{ "--output", "[FORMAT:]FILE", REPORTING, tb_parse_output,
	  "also write the report to a file", .alias = "-o", .repeats = true,
	  .more = "The format is FORMAT if given, else that of the extension, else JSON. In FILE, "
	  "%h stands for the host name, and %r for the MPI or Slurm rank. It is never left half "
	  "written. A run that was interrupted, or measured nothing, does not replace an existing "
	  "NAME.EXT, but writes NAME.partial.json beside it. Secrets are masked." },
	{ "--github-summary", NULL, REPORTING, tb_parse_flag,
	  "also append Markdown to the GitHub Actions step's summary", FIELD(github_summary) },
	{ "--strict", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "exit with 1 if there is a warning", FIELD(strict) },
	{ "--quiet", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "print no progress and no notes; errors are still printed", FIELD(quiet), .alias = "-q" },
	{ "--help", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "print help", FIELD(help), .alias = "-h" },
	{ "--version", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "print the version", FIELD(version) },
	{ 0 },
};
/* clang-format on */

char *tb_option_help(const struct tb_option *option)
{
	const char *unit = tb_text_or(option->unit, "");
	if (option->command_fallback)
		return tb_format("%s (default: %s%s; for a command, %s%s)", option->help,
				 option->fallback, unit, option->command_fallback, unit);
	if (option->fallback)
		return tb_format("%s (default: %s%s)", option->help, option->fallback, unit);
	return tb_strdup(option->help);
}
