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
*tbench show* [_OPTION_...] _REPORT_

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

*--print* threads|env|cpus
	Print only the thread count, or shell lines with exec's settings,
	or a list of CPUs for each worker.

*--workers* _N_
	Split the budget among _N_ workers (default: 1).

*--worker* _I_
	Use the share of worker _I_, counted from 0. Without this option, thread
	counts are those of the smallest share.

*--save* _DIR_
	Save the files that probe reads in a new folder.

*--sysroot* _DIR_
	Probe a folder from *--save* instead of this machine. Environment variables
	are still those of the caller.

*--topology* _XML_
	Probe the machine that a file from lstopo describes.

*--cpuid* _FILE_
	Probe the CPU that a dump from AIDA64 or libcpuid describes.

## exec

Applies the settings that *probe --print env* prints, then replaces itself with
the command. They lower the runtimes that would start more threads than the
budget, so without limits there are none. Under a launcher such as mpirun, they
are for this rank's share. If the command is a launcher, they are for each
process that it starts; unless their count is certain, exec sets nothing.
With *--strict*, it does not start the command if it prints a warning.

*--workers* _N_
	Split the budget among _N_ workers (default: 1).

*--worker* _I_
	Use the share of worker _I_, counted from 0. The default is the local rank
	that the launcher, such as mpirun or srun, gave this process.

*--pin*
	Also bind the command to the CPUs of its share.

*--tuned* _REPORT_
	Apply the answer of tune or of a sweep instead: its variables, its CPUs, and
	its values for the placeholders in the command. There is a warning if the
	report is from a different machine, or its answer was not confirmed. It prints
	what it sets, and leaves out what could choose which code runs, such as a path.

## run

Measures the benchmarks that are named, or the command. With neither, it measures
the whole suite: launch, wake, forkjoin, gemm, triad, chase, pingpong, sync,
callers, streams and workspace. Its text is the machine's card, on one screen.
*tbench run --help* lists the axes, with the choices and defaults. CASE OPTIONS
has the options that choose their values, and those for a command.

*--quick*
	Measure only the cases that the card needs, under the same ids, in about ten
	seconds on a small machine. Unless *--rounds* is given, each case gets seven
	rounds, and spare time goes to those that decide an answer.

*--details*
	Print every table after the card. Naming a benchmark, *--filter*, *--by*, or
	sweeping an axis other than threads, streams and backend also prints tables.

*--streams* _LIST_
	Sizes of the stream pool.

*--backend* _LIST_
	cpu, cuda or cpu,cuda. If a back end that is named here is not available,
	the exit status is 3.

*--iter* _N_
	For launch: the tasks submitted from outside the pool in each repeat
	(default: auto, as many as take 2.5 ms, up to 100000).

*--warmup-iter* _N_
	For launch: the tasks submitted before the timing starts (default: 10).

*--benchmark-iter* _N_
	For launch: the timed repeats in each observation (default: 3).

*--rounds* _N_
	How often each case is observed (default: 10).

*--max-rounds* _N_
	With *--by*, pairs whose verdict is unresolved get more rounds, up to _N_
	(default: 160).

*--list*
	Print the cases' ids, and measure nothing. For a saved machine, also say how
	long they would take.

*--sysroot* _DIR_
	With *--list*, plan for a machine that *probe --save* saved.

*--topology* _XML_
	With *--list*, plan for the machine that a file from lstopo describes.

*--cpuid* _FILE_
	With *--list*, plan for the CPU that a CPUID dump describes.

## tune

Diagnoses the command, races the settings that could apply against today's, and
confirms the winner on fresh rounds. It ends with the line to use, or says to
keep today's settings. It takes the CASE OPTIONS: axes add to its own
candidates, and the first value of each stands for today's. The first *--metric*
is the objective, or else the wall time.

*--time* _SECONDS_
	The longest that the whole search may take (default: 120).

## watch

Says where the CPU time of a process and of all its descendants went, and names
the places in the code. With a command, the summary goes to standard error, so
that the command keeps standard output.

*--pid* _PID_
	Watch a running process. The budget comes from that process's affinity mask,
	cgroup and environment.

*--duration* _SECONDS_
	Stop watching after this long. A command is left to run until it ends.

*--interval* _MS_
	The time between samples. By default it is 50 ms, and grows where sampling
	takes much CPU time. Stacks are read up to five times as often.

*--trace* _FILE_
	Write a trace for Perfetto.

## compare

Judges each report against the first, which is the base. A folder stands for the
JSON files in it.

*--baseline* _FILE_|_DIR_...
	Reports from earlier runs. Those that come from a matching machine are the
	base, instead of the first _REPORT_. Each row is held to its oldest level
	since its last speed-up. Keep five or more.

*--best-over* _LIST_
	Compare each report's best result over these axes, such as each machine at
	its own best thread count.

*--fleet*
	Each report is from one node. Judge each node against the median of all, or
	of the faster nodes where they fall into groups.

*--hosts* _FILE_|_LIST_
	With *--fleet*, the nodes that should have reported: names with spaces or
	commas between them, Slurm's ranges such as n[01-03,07], or a host file of
	Open MPI, MPICH, PBS, Grid Engine or LSF. - is standard input.

## show

Renders a stored report. Given a trace from torch.profiler, gzipped or not, it
says how busy each GPU was, and what left it idle.

*--details*
	For a run of the whole suite, print every table after the card.

# CASE OPTIONS

run and tune take these. From *--name* on, they need a command.

*--threads* _LIST_
	Thread counts. auto is the budget for tightly coupled compute, and max the
	budget for independent tasks. For a command, inherit sets no thread
	variable. The default is the powers of two up to max, plus auto, max, and the
	numbers of allowed cores in a cache group, of the performance kind, in a
	socket and in all; for a command, also inherit.

*--axis* _NAME_=_LIST_...
	The values of any axis. In a command, {_NAME_} is replaced by the value. Of
	a command's axes, only threads, placement and workers have a built-in
	meaning.

*--env* _NAME_=_LIST_...
	Set an environment variable to each value in turn, as an axis. Ids call it
	env._NAME_ if _NAME_ is also an axis of the benchmark, or is threads,
	placement or workers. A list such as JAVA_TOOL_OPTIONS is added to.

*--name* _TEXT_
	Start the ids of a command's cases with _TEXT_ instead of "command".

*--workers* _LIST_
	How many workers run the command at once. In the command, {worker} is
	replaced by each one's number.

*--metric* _NAME_:_UNIT_:lower|higher=_REGEX_...
	Use a figure that the command prints instead of its wall time. The figure is
	the first group of _REGEX_, in the last line that matches. lower or higher
	says which is better. A number may have commas between its thousands, an
	exponent, colours, or units of time as in 1m3.5s. A match that would cut a
	number in two is refused.

*--metric-from* gbench
	The command is a Google Benchmark suite: make a row of each benchmark in it.

*--limit* _NAME_<=_VALUE_...
	Choose only among settings that keep this metric's median within the value,
	with 95% confidence. _NAME_>=_VALUE_ is a lower limit. Quote it for the shell.

*--server* _LINE_
	A shell line that gets the settings and stays up while the command, its load,
	runs. {port} in either is a free loopback port. With {workers} in the line,
	the server starts its own workers. Each trial has a new server.

*--ready* _REGEX_
	The server is ready when a line of its output matches. By default it is ready
	when {port} accepts, and its start-up has stopped using the CPU.

*--warmup* _N_
	Untimed runs of the command before each case's first round, or with a server
	before every trial (default: 0).

*--prepare* _COMMAND_
	A shell line to run, untimed, before each run.

*--show-output*
	Pass the command's output on to standard error.

*--no-diagnosis*
	Leave out the untimed runs that are watched: in run, two for each curve along
	the threads. Without them, tune tries one thread count for all runtimes.

# SHARED OPTIONS

*tbench* _COMMAND_ *--help* shows which of these a command takes.

*--deep*
	Read stacks more often, with up to 5% of a CPU. Timed runs are never watched.

*--gate*
	In compare, and in run with *--by*: exit with 1 if a row is slower, and with
	3 if that cannot be judged.

*--margin* _PERCENT_
	The largest change that counts as no change (default: 5).

*--allow* _LIST_
	Conditions that the gate ignores: missing (rows or nodes are missing),
	incomplete (a run was interrupted), machine (the machines differ),
	no-baseline (no baseline is of this work on a matching machine), unresolved
	(a row looks twice as slow, without proof) and incomparable (a row's unit or
	direction changed).

*--by* _AXIS_
	Compare the rows of one report that differ only in this axis. Its first
	value is the base. For hyperfine's results, command is an axis too.

*--filter* _REGEX_...
	Keep only the ids that match, as stored (build%2Fapp) or as typed
	(build/app). A pattern that matches nothing gets a warning, and with
	*--strict*, show fails if no row is left.

*--exclude* _REGEX_...
	Drop the ids that match, in the same way.

*--format* _FORMAT_
	The format of standard output: text (the default), json, markdown, csv,
	html, junit, gbench, bencher, gha-smaller or gha-bigger.

*--json*
	The same as *--format json*.

*-o*, *--output* [_FORMAT_:]_FILE_...
	Also write the report to a file, which is never left half written. The
	format is _FORMAT_ if given, else that of the extension, else JSON. In
	_FILE_, %h stands for the host name, and %r for the MPI or Slurm rank. A run
	that was interrupted, or measured nothing, does not replace an existing
	_NAME_._EXT_, but writes _NAME_.partial.json beside it. Secrets are masked.

*--github-summary*
	Also append the report, as Markdown, to the summary of the GitHub Actions
	step.

*--label* _TEXT_
	A name for the report.

*--timeout* _SECONDS_
	In run and tune, the limit for one observation (default: 120, or 3600 for a
	command), and for a server to become ready (default: 60) or to shut down
	(default: 30).
	In probe, how long to wait for the GPU driver (default: 60).

*--cuda-path* _DIR_...
	Look here first for the CUDA driver, NVML, cuBLAS and cuDNN.

*--strict*
	Exit with 1 if there is a warning.

*-q*, *--quiet*
	Print no progress and no notes. Errors are still printed.

*-h*, *--help*
	Print help.

*--version*
	Print the version.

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
