tbench(1)

# NAME

tbench - benchmark and diagnose threads and streams

# SYNOPSIS

*tbench probe* [_OPTION_...]++
*tbench exec* [_OPTION_...] -- _COMMAND_...++
*tbench run* [_BENCHMARK_...] [_OPTION_...] [-- _COMMAND_...]++
*tbench tune* [_OPTION_...] -- _COMMAND_...++
*tbench watch* [_OPTION_...] {-- _COMMAND_... | *--pid* _PID_}++
*tbench compare* [_OPTION_...] _REPORT_...++
*tbench show* [_OPTION_...] {_REPORT_ | _DIR_ | _TRACE_...}

# DESCRIPTION

tbench says how many threads and streams to use on a machine, why a program is
not getting faster, and whether a change or other hardware made it slower.
Results go to standard output, and progress and messages to standard error.

A _LIST_ has commas between its values, and \\, is a literal comma. Built-in
numeric axes also take ranges such as 1-8, doubling ranges such as 1-64:x2, and
the suffixes Ki, Mi and Gi. A _REPORT_ is a JSON file from tbench, hyperfine,
Google Benchmark, pytest-benchmark, nvbench or llama-bench, the output of go
test -bench, or - for standard input. An option followed by ... may be repeated.

This program is unrelated to the tbench of the dbench package.

# TERMS

The _budget_ is how many threads a process should run here, given its CPUs and
any quota. A _runtime_ is a library that starts threads, such as OpenMP. A
_worker_ is one of the copies of your program that *--workers* asks for.

An _axis_ is a setting with a list of values. A _case_ is a benchmark with one
value for each axis, and its _id_ names those values. An _observation_ measures
one case once, and a _round_ observes every case. A case's results are a _row_
of the _report_. A _finding_ is a problem or a notable fact, with a fix.

A comparison gives each row a _verdict_ against the same row of the _base_. The
_gate_ turns the verdicts into an exit status. docs/terms.md in the source has
the full list of terms.

# COMMANDS

## probe

Prints the budget and the reasons for it, a description of the machine, and how
many threads each runtime will start here.

; begin options of probe: ./dev generate writes this list
*--print* _WHAT_
	Print only the thread count, the settings or the CPUs, for scripts. Choose
	from: threads, env, cpus. env is shell lines with exec's settings, and cpus is
	a list for each worker.

*--workers* _N_
	Split the budget among _N_ copies of the program (default: 1).

*--save* _DIR_
	Save the files that probe reads in a new folder, for *--sysroot*.

*--timeout* _SECONDS_
	How long to wait for the GPU driver (default: 60s).
; end

## exec

Applies the settings that *probe --print env* prints, then replaces itself with
the command. They lower the runtimes that would start more threads than the
budget, so without limits there are none. Under a launcher such as mpirun, they
are for this rank's share. If the command is a launcher, they are for each
process that it starts; unless their count is certain, exec sets nothing.
With *--strict*, it does not start the command if it prints a warning.

; begin options of exec: ./dev generate writes this list
*--workers* _N_
	Split the budget among _N_ copies; by default the launcher's ranks on this
	node, else 1.

*--pin*
	Also bind the program to the CPUs of its share.

*--tuned* _REPORT_
	Apply the settings that tune or run found, and no others. Those are its
	variables, its CPUs, and its values for the command's placeholders. There is a
	warning if the report is from a different machine, or its answer was not
	confirmed. It prints what it sets, and leaves out what could choose which code
	runs, such as a path.
; end

## run

Measures the benchmarks that are named, or the command. With neither, it measures
the whole suite: launch, wake, forkjoin, gemm, triad, chase, pingpong, sync,
callers, streams and workspace. Its text is the machine's card, on one screen.
*tbench run --help* lists the axes, with the choices and defaults. CASE OPTIONS
has the options that choose their values, and those for a command.

; begin options of run: ./dev generate writes this list
*--quick*
	Measure only what the machine's card needs, in about ten seconds. That time is
	for a small machine, and the ids are the usual ones. Unless *--rounds* is
	given, each case gets seven rounds, and spare time goes to those that decide an
	answer.

*--threads* _LIST_
	Thread counts, auto, max or, for a command, inherit; by default several, up to
	max. auto is the budget for tightly coupled compute, max that for independent
	tasks, and inherit sets no thread variable. The default has the powers of two,
	auto, max, and the numbers of allowed cores in a cache group, of the
	performance kind, in a socket and in all; for a command, also inherit.

*--streams* _LIST_
	Sizes of the stream pool.

*--backend* _LIST_
	Back ends; one that is named must work. Choose from: cpu, cuda. If it is not
	available, the exit status is 3.

*--iter* _N_
	For launch: tasks submitted from outside in each repeat; by default, what fills
	2.5 ms. That default is called auto, and is at most 100000.

*--warmup-iter* _N_
	For launch: tasks submitted before the timing starts. The default is 10.

*--benchmark-iter* _N_
	For launch: timed repeats in each observation. The default is 3.

*--rounds* _N_
	Observations of each case (default: 10).

*--list*
	Print the ids of the cases, and measure nothing. For a saved machine, also say
	how long they would take. run takes *--sysroot*, *--topology* and *--cpuid*
	only with this.

*--max-rounds* _N_
	With *--by* or *--baseline*: the most rounds for a row that is still open
	(default: 160).
; end

## tune

Diagnoses the command, races the settings that could apply against today's, and
confirms the winner on fresh rounds. It ends with the line to use, or says to
keep today's settings. It takes the CASE OPTIONS: axes add to its own
candidates, and the first value of each stands for today's. The first *--metric*
is the objective, or else the wall time.

; begin options of tune: ./dev generate writes this list
*--time* _SECONDS_
	The longest that the whole search may take (default: 120s).

*--threads* _LIST_
	One count for all runtimes, to try in place of their own; start it with
	inherit.

*--margin* _PERCENT_
	The largest change that counts as no change (default: 5%).
; end

## watch

Says where the CPU time of a process and of all its descendants went, and names
the places in the code. With a command, the summary goes to standard error, so
that the command keeps standard output.

; begin options of watch: ./dev generate writes this list
*--pid* _PID_
	Watch a running process. The budget comes from its affinity mask, cgroup and
	environment.

*--duration* _SECONDS_
	Stop watching after this long. A command is left to run until it ends.

*--interval* _MS_
	The time between samples; the default grows where sampling is costly (default:
	50ms). Stacks are read up to five times as often.

*--trace* _FILE_
	Write a trace for Perfetto.
; end

## compare

Judges each report against the first, which is the base. A folder stands for the
JSON files in it. Different machines get a winner for each kind of work. Two
watches or two traces show where the time went instead.

; begin options of compare: ./dev generate writes this list
*--best-over* _LIST_
	Take each report at its own best along these axes. For example, each machine at
	its own best thread count.

*--price* _NAME_=_NUMBER_...
	A machine's price, to rank the machines by work for the money. _NAME_ is a
	report's label, or its file's name without the extension. Give each machine a
	price, in any one currency and for any one span of time.

*--fleet*
	Judge each report, as one node, against the median of all. Where the nodes fall
	into groups, that is the median of the faster ones.

*--hosts* _FILE_|_LIST_
	With *--fleet*: the nodes that should have reported. Give names with spaces or
	commas between them, Slurm's ranges such as n[01-03,07], or a host file of Open
	MPI, MPICH, PBS, Grid Engine or LSF. - is standard input.
; end

## show

Renders a stored report. Given a folder of reports, it shows every row's history,
with the commits at which it stepped. Given a trace from torch.profiler or an
SQLite export of Nsight Systems, it says what left each GPU idle, and why streams
did not overlap. Given the traces of a job's ranks, it says which is late.

# CASE OPTIONS

run and tune take these. From *--name* on, they need a command.

; begin options of run and tune: ./dev generate writes this list
*--axis* _NAME_=_LIST_...
	The values of any axis. In a command, {_NAME_} is replaced by the value, and
	only the axes threads, placement and workers have a built-in meaning.

*--env* _NAME_=_LIST_...
	Set an environment variable to each value in turn, as an axis. Ids call it
	env._NAME_ if _NAME_ is also an axis of the benchmark, or is threads, placement
	or workers. A list such as LD_PRELOAD is added to.

*--timeout* _SECONDS_
	The limit for one observation (default: 120s; for a command, 3600s). If given,
	it also limits a server's time to become ready (default: 60s) and to shut down
	(default: 30s).

*--name* _TEXT_
	Start the ids with _TEXT_ instead of "command".

*--workers* _LIST_
	How many copies of the command run at once. In the command, {worker} is
	replaced by each one's number.

*--metric* _NAME_:_UNIT_:lower|higher=_REGEX_...
	Use a figure that the command prints instead of its wall time. The figure is
	the first group of _REGEX_, in the last line that matches. lower or higher says
	which is better. A number may have commas between its thousands, an exponent,
	colours, or units of time as in 1m3.5s. A match that would cut a number in two
	is refused.

*--metric-from* _TOOL_
	Make a row of each benchmark in a Google Benchmark suite. Choose from: gbench.

*--limit* _NAME_<=_VALUE_...
	Choose only among settings that keep a metric within this; also >=. The median
	must be within it with 95% confidence. Quote it for the shell.

*--server* _LINE_
	A shell line that gets the settings, and stays up while the command loads it.
	{port} in either is a free loopback port. With {workers} in the line, the
	server starts its own workers. Each trial has a new server.

*--ready* _REGEX_
	The server is ready when its output matches; by default, when {port} accepts.
	The default also waits until its start-up has stopped using the CPU.

*--warmup* _N_
	Untimed runs before a case's first round (default: 0). With a server, they come
	before every trial.

*--prepare* _COMMAND_
	A shell line to run, untimed, before each run.

*--show-output*
	Pass the command's output on to standard error.

*--no-diagnosis*
	Leave out the untimed runs that are watched. run has two for each curve along
	the threads. Without them, tune tries one thread count for all runtimes.
; end

# SHARED OPTIONS

Brackets say which commands take an option, unless all do.

; begin shared options: ./dev generate writes this list
*--worker* _I_ (probe, exec)
	Use the share of worker _I_ of *--workers*, from 0. Without it, exec takes the
	local rank that its launcher gave it, and thread counts are otherwise those of
	the smallest share.

*--details* (run, compare, show)
	After the suite's card or the machines' ranking, print every table. Naming a
	benchmark, *--filter*, *--by*, or sweeping an axis other than threads, streams
	and backend also prints tables.

*--cuda-path* _DIR_... (probe, run)
	Look here first for the CUDA driver, NVML, cuBLAS and cuDNN.

*--sysroot* _DIR_ (probe, run)
	Use a folder from probe *--save* instead of this machine. Environment variables
	are still the caller's.

*--topology* _XML_ (probe, run)
	Use the machine that a file from lstopo describes.

*--cpuid* _FILE_ (probe, run)
	Use the CPU that a dump from AIDA64 or libcpuid describes.

*--deep* (run, tune, watch)
	Read stacks more often, with up to 5% of a CPU. Timed runs are never watched.

*--gate* (run, compare)
	Exit with 1 for a slowdown, and 3 if that cannot be judged. In run, it needs
	*--by* or *--baseline*.

*--margin* [_REGEX_=]_PERCENT_... (run, compare, show)
	The largest change that counts as no change (default: 5%). With _REGEX_, it
	holds for the rows whose ids match; the last such one counts.

*--judge* _LIST_ (run, compare, show)
	What of a command is judged; by default, its time. Choose from: time, cpu,
	memory. Its CPU time and its memory become rows whose ids end in /measure=cpu
	and /measure=memory. time is also what *--metric* measures.

*--accept* _REGEX_... (run, compare)
	Let the rows whose ids match be slower. If one is, the report starts a new
	level for it among the baselines.

*--allow* _LIST_... (run, compare)
	What the gate lets pass. Choose from: missing, incomplete, machine,
	no-baseline, unresolved, incomparable, drifted. In that order, they mean that
	rows or nodes are missing, a run was interrupted, the machines differ, no
	baseline is of this work on a matching machine, a row looks twice as slow
	without proof, a row's unit or direction changed, and the machine or its load
	can explain a slowdown.

*--by* _AXIS_ (run, compare)
	Compare a report's rows along this axis, with its first value as the base. For
	hyperfine's results, command is an axis too.

*--baseline* _FILE_|_DIR_... (run, compare)
	Stored reports; those from the same kind of machine are the base. In compare,
	they take the place of the first REPORT. Each row is held to its oldest level
	since its last speed-up. run adds rounds to the rows that are unresolved or
	look slower, and so may take twice as long. Keep five or more.

*--keep* (run, compare)
	If the gate passes, add the report to the folder of *--baseline*. It creates
	the folder, and with no baseline the gate passes. Of the reports that it has
	kept for these rows on this kind of machine, the oldest 8 and the newest 24
	stay, and those around each step.

*--filter* _REGEX_... (run, compare, show)
	Keep only the ids that match. They match as stored (build%2Fapp) or as typed
	(build/app), also for *--exclude*. A pattern that matches nothing gets a
	warning, and with *--strict*, show fails if no row is left.

*--exclude* _REGEX_... (run, compare, show)
	Drop the ids that match.

*--label* _TEXT_ (not exec or show)
	A name for the report.

*--format* _FORMAT_ (not exec)
	The format of standard output (default: text). Choose from: text, json,
	markdown, csv, html, junit, gbench, bencher, gha-smaller, gha-bigger,
	speedscope, folded.

*--json* (not exec)
	The same as *--format* json.

*-o*, *--output* [_FORMAT_:]_FILE_... (not exec)
	Also write the report to a file. The format is _FORMAT_ if given, else that of
	the extension, else JSON. In _FILE_, %h stands for the host name, and %r for
	the MPI or Slurm rank. It is never left half written. A run that was
	interrupted, or measured nothing, does not replace an existing NAME.EXT, but
	writes NAME.partial.json beside it. Secrets are masked.

*--github-summary* (not exec)
	Also append Markdown to the GitHub Actions step's summary.

*--strict*
	Exit with 1 if there is a warning.

*-q*, *--quiet*
	Print no progress and no notes; errors are still printed.

*-h*, *--help*
	Print help.

*--version*
	Print the version.
; end

# EXIT STATUS

*0*
	Success. Cases that were skipped because a back end is absent are no error,
	unless *--backend* named it.

*1*
	The gate found a slowdown, no setting meets *--limit*, or there
	was a warning under *--strict*.

*2*
	Bad usage or unreadable input.

*3*
	Could not measure, judge or write, or tune confirmed no answer in its time.

*128+N*
	Ended by signal N.

exec and watch return the command's own status when that is not 0.

# ENVIRONMENT

*TBENCH_NUM_THREADS*
	Overrides the budget for tightly coupled compute. The result stays between 1
	and the number of allowed CPUs.

*TBENCH_CPU_LIMIT*, *SLURM_CPUS_PER_TASK*
	Limit the budget as a CPU quota would. TBENCH_CPU_LIMIT takes CPUs, as in
	2.5, or thousandths of a CPU, as in 2500m.

*SLURM_CPUS_ON_NODE*, *NSLOTS*, *NCPUS* and the like
	Inside a batch job, the grant for this host limits the budget in the same way.

*TBENCH_SETTINGS*
	Set by tbench. It lists the counts that tbench has set, so that a later call
	can tell them from yours.

*TBENCH_CEILING_CPUS*, *TBENCH_CEILING_THREADS*
	Set by tbench, for the library that it preloads to lower the default thread
	counts of OpenMP, the BLAS and PyTorch.

*TBENCH_PINNED_CPUS*
	Set by *exec --pin*, so that watch can tell if a thread leaves those CPUs.

*TBENCH_CUDA_PATH*
	Folders for *--cuda-path*, with colons between.

*TMPDIR*
	Where the workspace benchmark creates the file that it maps.

*NO_COLOR*
	Turns colour off.

# SEE ALSO

*tbench-report*(5), *tbench-findings*(7)
